// The queue method under `lowest` and `random`: a thread makes one plain search for each group of pairs.
#include "kernels/cpu/descent.hpp"
#include "kernels/cpu/methods.hpp"
#include "kernels/cpu/wave.hpp"

namespace simrun {
namespace {

template <class Distance>
struct WaveField {
  const Adjacency& out;
  const Wave<Distance>& wave;

  bool reaches(Index node) const { return wave.reaches(node); }
  std::int64_t distance(Index node) const { return wave.distance(node); }
  auto tight_from(Index node) const {
    return [this, from = wave.distance(node)](Index arc) { return wave.leads_back(out, from, arc); };
  }
};

// The `lowest` path from one source to every node within reach.
template <class Distance>
class LowestTree {
 public:
  LowestTree(Device& device, const SearchGraph& graph)
      : out_(graph.out), wave_(device, graph.out, graph.through), parents_(device, graph.out.nodes()) {}

  void grow(const Group& group) {
    wave_.spread(group.root, group.goals);
    if constexpr (Wave<Distance>::kWeighted) {
      link_depth_first(group.root);
    } else {
      link_in_queue_order();
    }
  }

  bool reaches(Index node) const { return wave_.reaches(node); }
  std::int64_t distance(Index node) const { return wave_.distance(node); }
  Step toward_root(Index node) const { return parents_.data()[node]; }

 private:
  // Nodes are queued in the order of their parents, so the parent of the next is this one's or a later one.
  void link_in_queue_order() {
    const Span<const Index> order = wave_.order();
    const Index* parent = order.data();
    for (Index place = 1; place < order.size(); ++place) {
      const Index arc = wave_.first_arc(place);
      while (arc < out_.offsets[*parent] || arc >= out_.offsets[*parent + 1]) ++parent;
      parents_.data()[order[place]] = {*parent, arc};
    }
  }

  // Going depth first along tight arcs in list order meets each node first by its lowest path.
  void link_depth_first(Index root) {
    Step* parents = parents_.data();
    for (const Index node : wave_.order()) parents[node].node = kNone;
    Index node = root;
    Index arc = out_.offsets[root];
    while (node != root || arc < out_.offsets[root + 1]) {
      if (arc == out_.offsets[node + 1] || !wave_.passes(node)) {
        arc = parents[node].arc + 1;
        node = parents[node].node;
      } else if (const Index next = out_.targets[arc];
                 wave_.distance(next) == wave_.distance(node) + out_.lengths[arc] && parents[next].node == kNone) {
        parents[next] = {node, arc};
        node = next;
        arc = out_.offsets[next];
      } else {
        ++arc;
      }
    }
  }

  Adjacency out_;
  Wave<Distance> wave_;
  Buffer<Step> parents_;
};

template <class Distance>
void search_from_sources(const PairList& pairs, const Groups& groups, Ledger& ledger) {
  const std::size_t each = Wave<Distance>::kBytesForANode + sizeof(Step) + TreeBook::kBytesForANode;
  ledger.run(groups.size(), each * ledger.graph().out.nodes(), [&](Tally& tally, WorkQueue& queue) {
    LowestTree<Distance> tree(ledger.device(), ledger.graph());
    TreeBook book(ledger, pairs, tally, Groups::By::source);
    queue.drain([&](Offset item) {
      tree.grow(groups[item]);
      book.enter(groups[item], tree);
    });
  });
}

template <class Distance>
void search_from_destinations(const PairList& pairs, const Groups& groups, Ledger& ledger) {
  const SearchGraph& graph = ledger.graph();
  const std::size_t each = Wave<Distance>::kBytesForANode + Descent::kBytesForANode;
  ledger.run(groups.size(), each * graph.out.nodes(), [&](Tally& tally, WorkQueue& queue) {
    Wave<Distance> wave(ledger.device(), graph.in, graph.through);
    Descent descent(ledger, pairs, tally);
    queue.drain([&](Offset item) {
      const Group group = groups[item];
      wave.spread(group.root, group.goals);
      descent.route(group, WaveField<Distance>{graph.out, wave});
    });
  });
}

}  // namespace

void queue_from_sources(const PairList& pairs, const Groups& by_source, Ledger& ledger) {
  (ledger.graph().weighted ? search_from_sources<std::int64_t> : search_from_sources<Index>)(pairs, by_source, ledger);
}

void queue_from_destinations(const PairList& pairs, const Groups& by_destination, Ledger& ledger) {
  const auto search =
      ledger.graph().weighted ? search_from_destinations<std::int64_t> : search_from_destinations<Index>;
  search(pairs, by_destination, ledger);
}

}  // namespace simrun
