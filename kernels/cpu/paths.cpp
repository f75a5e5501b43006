// The queue and meet methods under `lowest` and `random`: a thread takes one group of pairs after another.
#include "kernels/cpu/descent.hpp"
#include "kernels/cpu/meeting.hpp"
#include "kernels/cpu/methods.hpp"
#include "kernels/cpu/wave.hpp"

namespace simrun {
namespace {

template <class Distance>
struct WaveField {
  const Adjacency& out;
  const Reach<Distance>& wave;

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
  ledger.run(groups.size(), 1, each * ledger.graph().out.nodes(), [&](Tally& tally, WorkQueue& queue) {
    LowestTree<Distance> tree(ledger.device(), ledger.graph());
    TreeBook book(ledger, pairs, tally, Groups::By::source);
    queue.drain([&](Offset item) {
      tree.grow(groups[item]);
      book.enter(groups[item], tree);
    });
  });
}

// `Search` is a Reach, made from the device, the reversed arcs and `argument`.
template <class Search, class Distance, class Argument>
void descend_each(const PairList& pairs, const Groups& groups, Ledger& ledger, const Argument& argument) {
  const SearchGraph& graph = ledger.graph();
  const std::size_t each = Search::kBytesForANode + Descent::kBytesForANode;
  ledger.run(groups.size(), 1, each * graph.out.nodes(), [&](Tally& tally, WorkQueue& queue) {
    Search search(ledger.device(), graph.in, argument);
    Descent descent(ledger, pairs, tally);
    queue.drain([&](Offset item) {
      const Group group = groups[item];
      search.spread(group.root, group.goals);
      descent.route(group, WaveField<Distance>{graph.out, search});
    });
  });
}

// The first touch gives the `lowest` path, so the other shortest paths need not be found.
void meet_at_first_touch(const PairList& pairs, const Groups& groups, Ledger& ledger) {
  const SearchGraph& graph = ledger.graph();
  ledger.run(groups.size(), 1, Meeting::kBytesForANode * graph.out.nodes(), [&](Tally& tally, WorkQueue& queue) {
    Meeting meeting(ledger.device(), graph.in, graph.out);
    PathBook book(ledger, pairs, tally);
    std::vector<Step> path;
    queue.drain([&](Offset item) {
      const Group group = groups[item];
      meeting.start(group.root);
      for (Index member = 0; member < group.size(); ++member) {
        const Index hops = meeting.meet(group.goals[member], group.size() - member);
        if (hops == kNone) continue;
        meeting.lowest_path(path);
        book.enter(group.pair(member), group.goals[member], path, hops);
      }
    });
  });
}

}  // namespace

void queue_from_sources(const PairList& pairs, const Groups& by_source, Ledger& ledger) {
  (ledger.graph().weighted ? search_from_sources<std::int64_t> : search_from_sources<Index>)(pairs, by_source, ledger);
}

void queue_from_destinations(const PairList& pairs, const Groups& by_destination, Ledger& ledger) {
  if (ledger.graph().weighted) {
    descend_each<Wave<std::int64_t>, std::int64_t>(pairs, by_destination, ledger, ledger.graph().through);
  } else {
    descend_each<Wave<Index>, Index>(pairs, by_destination, ledger, ledger.graph().through);
  }
}

void meet_from_destinations(const PairList& pairs, const Groups& by_destination, Ledger& ledger) {
  if (ledger.options().ties == Ties::lowest) {
    meet_at_first_touch(pairs, by_destination, ledger);
  } else {
    descend_each<Corridor, Index>(pairs, by_destination, ledger, ledger.graph().out);
  }
}

}  // namespace simrun
