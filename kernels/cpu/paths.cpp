// The queue and meet methods under `lowest` and `random`: a thread takes one group of pairs after another.
#include "kernels/cpu/descent.hpp"
#include "kernels/cpu/flood.hpp"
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

template <class Distance>
struct SourceTree {
  const Reach<Distance>& wave;
  Span<const Step> parents;

  bool reaches(Index node) const { return wave.reaches(node); }
  std::int64_t distance(Index node) const { return wave.distance(node); }
  Step toward_root(Index node) const { return parents[node]; }
};

template <class Search, class Distance>
void search_from_sources(const PairList& pairs, const Groups& groups, Ledger& ledger) {
  const std::size_t each = Search::kBytesForANode + TreeBook::kBytesForANode;
  ledger.run(groups.size(), 1, each * ledger.graph().out.nodes(), [&](Tally& tally, WorkQueue& queue) {
    Search wave(ledger.device(), ledger.graph().out, ledger.graph().through);
    TreeBook book(ledger, pairs, tally, Groups::By::source);
    queue.drain([&](Offset item) {
      const Group group = groups[item];
      wave.spread(group.root, group.goals);
      book.enter(group, SourceTree<Distance>{wave, wave.find_lowest_parents()}, wave.order());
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
  (ledger.graph().weighted ? search_from_sources<Flood, std::int64_t>
                           : search_from_sources<Wave<Index>, Index>)(pairs, by_source, ledger);
}

void queue_from_destinations(const PairList& pairs, const Groups& by_destination, Ledger& ledger) {
  if (ledger.graph().weighted) {
    descend_each<Flood, std::int64_t>(pairs, by_destination, ledger, ledger.graph().through);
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
