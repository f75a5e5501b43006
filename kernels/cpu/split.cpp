// The queue and meet methods under `split`: Brandes' algorithm (J. Math. Sociol. 2001) in the arithmetic of
// arithmetic.hpp, over the nodes that either has reached from a source. The tight arcs are listed once, so that
// the later passes are flat loops over them.
#include "kernels/cpu/meeting.hpp"
#include "kernels/cpu/methods.hpp"
#include "kernels/cpu/wave.hpp"

namespace simrun {
namespace {

template <class Distance>
class Brandes {
 public:
  static std::size_t bytes_for(const Adjacency& out) {
    constexpr std::size_t kOwn = sizeof(Flow<double>) + sizeof(Stage) + sizeof(Units) + sizeof(Index) + 1;
    return kOwn * out.nodes() + sizeof(Link) * out.arcs();
  }

  Brandes(const Ledger& ledger, Tally& tally, Reach<Distance>& wave)
      : ledger_(ledger),
        graph_(ledger.graph()),
        tally_(tally),
        wave_(wave),
        links_(ledger.device(), Offset{graph_.out.arcs()} + 1),
        stages_(ledger.device(), graph_.out.offsets.size()),
        plain_(ledger.device(), graph_.out.nodes()),
        wide_(ledger.device()),
        amounts_(ledger.device(), graph_.out.nodes()),
        hops_(ledger.device(), Reach<Distance>::kWeighted ? graph_.out.nodes() : 0),
        roles_(ledger.device(), ledger.options().participation ? graph_.out.nodes() : 0) {}

  void route(const PairList& pairs, const Group& group) {
    explore(group.root, group.goals);
    for (const Index node : wave_.order()) amounts_.data()[node] = 0;
    for (Index member = 0; member < group.size(); ++member) {
      const Index goal = group.goals[member];
      if (!wave_.reaches(goal)) continue;
      amounts_.data()[goal] += pairs.amount(group.pair(member));
      ledger_.set_reached(group.pair(member), hops_to(goal), wave_.distance(goal));
    }
    spread_amounts();
    if (!roles_.empty()) log_visits(group.pair(0), group.goals);
  }

  void route(const PairProduct& pairs, Offset slot) {
    const Index source = pairs.sources[slot];
    explore(source, {});
    const Span<const Index> others = wave_.order().slice(1, wave_.order().size());
    PairTotals totals;
    amounts_.data()[source] = 0;
    for (const Index node : others) totals.add(amounts_.data()[node] = pairs.amount(source, node), hops_to(node));
    if (ledger_.options().nearness) {
      for (const Index node : others) totals.add_nearness(wave_.distance(node));
    }
    tally_.totals = tally_.totals + totals;
    spread_amounts();
    if (!roles_.empty()) log_visits(slot, others);
  }

 private:
  struct Link {  // a tight arc
    Index from;
    Index to;
    Index arc;
  };
  struct Stage {  // where the nodes at one distance begin in the wave's order, and their arcs in links_
    Index node;
    Index link;
  };
  template <class Count>
  struct Flow {
    Count count;
    Count share;  // holds `onward` until the node is done
  };
  static constexpr std::uint8_t kGoal = 1;
  static constexpr std::uint8_t kPassed = 2;

  Span<const Link> links() const { return links_.view().slice(0, stages_.data()[stage_count_].link); }
  Index hops_to(Index node) const {
    return hops_.empty() ? static_cast<Index>(wave_.distance(node)) : hops_.data()[node];
  }

  void explore(Index source, Span<const Index> goals) {
    wave_.spread(source, goals);
    const Adjacency out = graph_.out;
    const Span<const Index> order = wave_.order();
    Link* links = links_.data();
    Index size = 0;
    stage_count_ = 0;
    Distance before = kNone;
    for (Index place = 0; place < order.size(); ++place) {
      const Index node = order[place];
      const Distance distance = wave_.distance(node);
      if (std::exchange(before, distance) != distance) stages_.data()[stage_count_++] = {place, size};
      if (!wave_.passes(node)) continue;
      for (Index arc = out.offsets[node], last = out.offsets[node + 1]; arc < last; ++arc) {
        const Index next = out.targets[arc];
        links[size] = {node, next, arc};
        size += wave_.distance(next) == distance + Reach<Distance>::length(out, arc) ? 1 : 0;
      }
    }
    stages_.data()[stage_count_] = {static_cast<Index>(order.size()), size};
    if (!hops_.empty()) find_fewest_hops();
  }

  void find_fewest_hops() {
    Index* hops = hops_.data();
    for (const Index node : wave_.order()) hops[node] = INT32_MAX;
    hops[wave_.order()[0]] = 0;
    for (const Link& link : links()) hops[link.to] = std::min(hops[link.to], hops[link.from] + 1);
  }

  void spread_amounts() {
    if (count_exactly() || count_in_list_order(plain_.data())) {
      share_out(plain_.data());
    } else {
      count_in_list_order(wide_.reset(graph_.out.nodes()).data());
      share_out(wide_.data());
    }
    if (!ledger_.options().endpoints) return;
    const Index source = wave_.order()[0];
    Units sent = 0;
    for (const Index node : wave_.order()) {
      sent += amounts_.data()[node];
      if (node != source) tally_.node_loads.data()[node] += amounts_.data()[node];
    }
    tally_.node_loads.data()[source] += sent;
  }

  // Sums below 2^53 are exact, so their order does not matter. False if one is larger.
  bool count_exactly() {
    Flow<double>* flows = plain_.data();
    for (const Index node : wave_.order()) flows[node] = {0, 0};
    flows[wave_.order()[0]].count = 1;
    for (const Link& link : links()) {
      if ((flows[link.to].count += flows[link.from].count) >= 0x1p53) return false;
    }
    return true;
  }

  // False where Count is too narrow.
  template <class Count>
  bool count_in_list_order(Flow<Count>* flows) {
    const Adjacency in = graph_.in;
    const Span<const Index> order = wave_.order();
    flows[order[0]] = {Count(1.0), Count(0.0)};
    for (const Index node : order.slice(1, order.size())) {
      Count count(0.0);
      for (Index arc = in.offsets[node]; arc < in.offsets[node + 1]; ++arc) {
        if (wave_.leads_back(in, wave_.distance(node), arc)) count = count + flows[in.targets[arc]].count;
      }
      if (outgrown(count)) return false;
      flows[node] = {count, Count(0.0)};
    }
    return true;
  }

  template <class Count>
  void share_out(Flow<Count>* flows) {
    const Index* order = wave_.order().data();
    const Link* links = links_.data();
    const Units* amounts = amounts_.data();
    Units* node_loads = tally_.node_loads.data();
    Units* arc_loads = tally_.arc_loads.data();
    for (Index stage = stage_count_ - 1; stage >= 0; --stage) {
      const Stage first = stages_.data()[stage];
      const Stage last = stages_.data()[stage + 1];
      for (const Link* link = links + first.link; link != links + last.link; ++link) {
        const Count share = flows[link->to].share;
        Flow<Count>& flow = flows[link->from];
        flow.share = flow.share + share;
        arc_loads[link->arc] += to_units(flow.count * share);
      }
      for (Index place = std::max(first.node, 1); place < last.node; ++place) {
        const Index node = order[place];
        Flow<Count>& flow = flows[node];
        const Count passing = flow.count * flow.share;
        node_loads[node] += to_units(passing);
        flow.share = (Count(static_cast<double>(amounts[node])) + passing) / flow.count;
      }
    }
  }

  // Loads cannot tell which nodes take part, since amounts may be zero and shares may round to it.
  void log_visits(Offset slot, Span<const Index> goals) {
    std::uint8_t* roles = roles_.data();
    const Span<const Index> order = wave_.order();
    for (const Index node : order) roles[node] = 0;
    for (const Index goal : goals) roles[goal] = kGoal;
    const Span<const Link> tight = links();
    for (Offset i = tight.size() - 1; i >= 0; --i) roles[tight[i].from] |= roles[tight[i].to] != 0 ? kPassed : 0;
    const bool ends = ledger_.options().endpoints;
    if (!ends) roles[order[0]] = 0;
    const auto takes_part = [=](Index node) { return roles[node] >= (ends ? kGoal : kPassed); };
    Index* visits = tally_.visits.add(slot, std::count_if(order.begin(), order.end(), takes_part));
    std::copy_if(order.begin(), order.end(), visits, takes_part);
  }

  const Ledger& ledger_;
  const SearchGraph& graph_;
  Tally& tally_;
  Reach<Distance>& wave_;
  Buffer<Link> links_;  // in the wave's order of `from`, and then in list order
  Buffer<Stage> stages_;
  Index stage_count_ = 0;
  Buffer<Flow<double>> plain_;  // these by node
  Buffer<Flow<Wide>> wide_;
  Buffer<Units> amounts_;
  Buffer<Index> hops_;
  Buffer<std::uint8_t> roles_;
};

// `Search` is a Reach, made from the device, the arcs and `argument`. `route(brandes, item)` serves one source.
template <class Search, class Distance, class Argument, class Route>
void split_by(Offset sources, Ledger& ledger, const Argument& argument, const Route& route) {
  const Adjacency& out = ledger.graph().out;
  const std::size_t scratch = Brandes<Distance>::bytes_for(out) + Search::kBytesForANode * out.nodes();
  ledger.run(sources, 1, scratch, [&](Tally& tally, WorkQueue& queue) {
    Search search(ledger.device(), out, argument);
    Brandes<Distance> brandes(ledger, tally, search);
    queue.drain([&](Offset item) { route(brandes, item); });
  });
}

template <class Route>
void split_by_waves(Offset sources, Ledger& ledger, const Route& route) {
  if (ledger.graph().weighted) {
    split_by<Wave<std::int64_t>, std::int64_t>(sources, ledger, ledger.graph().through, route);
  } else {
    split_by<Wave<Index>, Index>(sources, ledger, ledger.graph().through, route);
  }
}

}  // namespace

void queue_split(const PairList& pairs, const Groups& by_source, Ledger& ledger) {
  split_by_waves(by_source.size(), ledger, [&](auto& brandes, Offset item) { brandes.route(pairs, by_source[item]); });
}

void meet_split(const PairList& pairs, const Groups& by_source, Ledger& ledger) {
  split_by<Corridor, Index>(by_source.size(), ledger, ledger.graph().in,
                            [&](auto& brandes, Offset item) { brandes.route(pairs, by_source[item]); });
}

void queue_split_product(const PairProduct& pairs, Ledger& ledger) {
  split_by_waves(pairs.sources.size(), ledger, [&](auto& brandes, Offset item) { brandes.route(pairs, item); });
}

}  // namespace simrun
