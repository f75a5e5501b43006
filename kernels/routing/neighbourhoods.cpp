#include "kernels/routing/neighbourhoods.hpp"

namespace simrun {
namespace {

// Each run is a ball that is grown from the edge of those before it. The runs of a hub's neighbours follow each
// other, since these become seeds together; and a seed that is cut off shares its run with the next.
class RunGatherer {
 public:
  RunGatherer(const Adjacency& arcs, Offset run_length) : arcs_(arcs), run_length_(run_length), states_(arcs.nodes()) {}

  std::vector<Index> gather(Span<const Index> roots) {
    for (const Index root : roots) states_[root].root = true;
    for (const Index root : roots) {
      seeds_.assign(1, root);
      // NOLINTNEXTLINE(modernize-loop-convert): seeds_ grows meanwhile
      for (std::size_t seed = 0; seed < seeds_.size(); ++seed) grow_from(seeds_[seed]);
    }
    return std::move(order_);
  }

 private:
  struct State {
    bool root;
    bool seed;
    bool taken;
  };

  void grow_from(Index seed) {
    if (std::exchange(states_[seed].taken, true)) return;
    queue_.assign(1, seed);
    std::size_t head = 0;
    for (bool filled = false; head < queue_.size() && !filled; ++head) {
      const Index node = queue_[head];
      for (const Index next : arcs_.targets.slice(arcs_.offsets[node], arcs_.offsets[node + 1])) {
        if (!std::exchange(states_[next].taken, true)) queue_.push_back(next);
      }
      if (!states_[node].root) continue;
      order_.push_back(node);
      filled = std::ssize(order_) % run_length_ == 0;
    }
    for (; head < queue_.size(); ++head) {
      State& state = states_[queue_[head]];
      state.taken = false;
      if (!std::exchange(state.seed, true)) seeds_.push_back(queue_[head]);
    }
  }

  Adjacency arcs_;
  Offset run_length_;
  std::vector<State> states_;
  std::vector<Index> seeds_;
  std::vector<Index> queue_;
  std::vector<Index> order_;
};

}  // namespace

std::vector<Index> order_by_neighbourhood(const Adjacency& arcs, Span<const Index> roots, Offset run_length) {
  return RunGatherer(arcs, run_length).gather(roots);
}

}  // namespace simrun
