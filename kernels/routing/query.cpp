#include "kernels/routing/query.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "kernels/algorithms.hpp"
#include "kernels/routing/batches.hpp"
#include "kernels/routing/demand_check.hpp"
#include "kernels/routing/hierarchy/choice.hpp"
#include "kernels/routing/hierarchy/search.hpp"
#include "kernels/routing/merge.hpp"
#include "kernels/routing/methods.hpp"
#include "kernels/routing/pair_lists.hpp"
#include "kernels/routing/reductions.hpp"

namespace simrun {
namespace {

struct StepSums {
  PairTotals totals;
  FixedPoint max_load = 0;

  SIMRUN_HD friend StepSums operator+(const StepSums& a, const StepSums& b) {
    return {a.totals + b.totals, Max{}(a.max_load, b.max_load)};
  }
};

// Pairs and nodes side by side, so that the device is waited for once.
struct SumStep {
  SumPairs pairs;
  Span<const FixedPoint> node_loads;

  SIMRUN_HD StepSums operator()(Offset i) const {
    StepSums sums;
    if (i < pairs.pairs.size()) sums.totals = pairs(i);
    if (i < node_loads.size()) sums.max_load = node_loads[i];
    return sums;
  }
};

// In place, since for a few pairs on a large graph this is most of the work. A zero has the same bits in both types.
struct ConvertLoads {
  static constexpr Offset kRun = 8;
  Span<double> loads;
  double amount_of_a_unit;

  SIMRUN_HD FixedPoint units_at(Offset i) const {
    FixedPoint units;
    memcpy(&units, loads.data() + i, sizeof units);
    return units;
  }
  SIMRUN_HD void operator()(Offset run) const {
    const Offset first = kRun * run;
    if (first + kRun <= loads.size()) {
      FixedPoint any = 0;
      for (Offset i = 0; i < kRun; ++i) any |= units_at(first + i);
      if (any == 0) return;
    }
    for (Offset i = first; i < Min{}(first + kRun, loads.size()); ++i)
      loads[i] = static_cast<double>(units_at(i)) * amount_of_a_unit;
  }
};

void convert_results(SearchResult& result, const DemandSummary& summary, Routes& routes) {
  result.node_loads.move_into(routes.node_loads);
  result.arc_loads.move_into(routes.arc_loads);
  for (const Span<double> loads : {routes.node_loads.span(), routes.arc_loads.span()})
    for_each(*routes.device, ceil_div(loads.size(), ConvertLoads::kRun), ConvertLoads{loads, 1 / summary.unit});
  const Span<const std::int64_t> distances = result.distances.view();
  const double scale = routes.scale.factor;
  tabulate(*routes.device, routes.costs.reset(distances.size()), [=] SIMRUN_HD(Offset pair) {
    return distances[pair] == kNone ? HUGE_VAL : static_cast<double>(distances[pair]) / scale;
  });
}

void list_path_nodes(const Adjacency& out, Span<const Index> sources, Routes& routes) {
  const Span<const Offset> offsets = routes.paths.offsets.view();
  const Span<const Index> arcs = routes.path_arcs.view();
  const Span<Index> nodes = routes.paths.entries.reset(arcs.size());
  for_each(*routes.device, std::max(arcs.size(), sources.size()), [=] SIMRUN_HD(Offset i) {
    if (i < arcs.size() && arcs[i] != kNone) nodes[i + 1] = out.targets[arcs[i]];
    if (i < sources.size() && offsets[i] != offsets[i + 1]) nodes[offsets[i]] = sources[i];
  });
}

// `summed` holds the pairs that result.totals leaves out.
void sum_results(const SearchResult& result, const PairList& summed, const DemandSummary& summary, bool efficiency,
                 Routes& routes) {
  const SumStep sum{{summed, result.hops.view(), result.distances.view(), efficiency}, result.node_loads.view()};
  const Offset longest = std::max(summed.size(), sum.node_loads.size());
  const StepSums sums = reduce(routes.hops.device(), longest, StepSums{result.totals}, sum, Plus{});
  const PairTotals& totals = sums.totals;
  routes.pairs = summary.pairs;
  routes.unreachable = summary.pairs - totals.reachable;
  if (totals.units > 0) routes.mean_hops = static_cast<double>(totals.unit_hops) / static_cast<double>(totals.units);
  routes.max_load = static_cast<double>(sums.max_load) / summary.unit;
  if (efficiency && summary.pairs > 0) {
    const double inverse_distance = static_cast<double>(totals.inverse_distance) / PairTotals::kInverseDistanceScale;
    routes.efficiency = inverse_distance / static_cast<double>(summary.pairs) * routes.scale.factor;
  }
}

void list_amounts(const Demand& demand, Routes& routes) {
  const Span<const Index> sources = routes.sources.view();
  const Span<const Index> destinations = routes.destinations.view();
  tabulate(routes.amounts.device(), routes.amounts.reset(sources.size()), [=] SIMRUN_HD(Offset pair) {
    const double from = demand.source_factors.empty() ? 1 : demand.source_factors[sources[pair]];
    return from * (demand.destination_factors.empty() ? 1 : demand.destination_factors[destinations[pair]]);
  });
}

// The pairs are given as a product, as a list, or both ways. Where a reduction gives the loads but not all that is
// asked for, the rest takes a search of its own.
SearchResult search_all_asked(const SearchRequest& request, Topology& topology, const AllPairs* product,
                              const PairList* list) {
  std::optional<SearchResult> reduced;
  if (request.options.ties == Ties::split) {
    reduced =
        product != nullptr ? search_folded(request, topology, *product) : search_reversed(request, topology, *list);
  }
  const bool wants_more =
      request.options.participation || (product != nullptr && (list != nullptr || request.options.inverse_distance));
  if (reduced && !wants_more) return std::move(*reduced);
  SearchResult result = list != nullptr ? search_in_batches(request, *list) : search_in_batches(request, *product);
  if (reduced) {
    result.node_loads.swap(reduced->node_loads);
    result.arc_loads.swap(reduced->arc_loads);
  }
  return result;
}

SearchOptions search_options_of(const RouteOptions& options) {
  return {options.ties,          options.method,     options.endpoints, options.paths,
          options.participation, options.efficiency, options.random,    options.loads || options.ties == Ties::split};
}

// `in_any_order`: the Searcher does not need the pairs sorted by source.
void route_with(Searcher& searcher, bool in_any_order, Metric& metric, const Demand& demand,
                const DemandSummary& summary, const RouteOptions& options, Routes& routes) {
  Device& device = *routes.device;
  const Index nodes = metric.graph().out.nodes();
  Buffer<double> reversed_capacities(device);
  SearchGraph graph =
      demand.capacities.empty() ? metric.graph() : metric.with_capacities(demand.capacities, reversed_capacities);
  graph.limit = metric.distance_limit(options.max_cost);
  const SearchRequest request{device, searcher, graph, search_options_of(options)};

  const AllPairs product{demand.sources, demand.source_factors, demand.destination_factors, summary.unit};
  const bool listed = !demand.all || options.list_pairs || options.paths;
  PreparedPairs pairs(device);
  if (!demand.all) {
    pairs.take(demand, nodes, summary.unit, summary.sorted || in_any_order);
  } else if (listed) {
    pairs.list(product, nodes, {0, product.sources.size(), 0, nodes}, false);
  }
  SearchResult result =
      search_all_asked(request, metric.topology(), demand.all ? &product : nullptr, listed ? &pairs.view() : nullptr);

  if (!options.loads) {
    result.node_loads.release();
    result.arc_loads.release();
  }
  sum_results(result, pairs.view(), summary, options.efficiency, routes);
  pairs.restore_order(result);
  convert_results(result, summary, routes);
  routes.method = result.method;
  routes.hops.swap(result.hops);
  routes.paths.offsets.swap(result.path_offsets);
  routes.path_arcs.swap(result.path_arcs);
  routes.participation = std::move(result.participation);
  if (demand.all && listed) {
    pairs.move_ends_to(routes);
    list_amounts(demand, routes);
  }
  if (options.paths && options.path_nodes)
    list_path_nodes(graph.out, demand.all ? routes.sources.view() : demand.sources, routes);
}

}  // namespace

struct Query::Learnt {
  hierarchy::Choice choice;
  Pacer pacer;
};

Query::Query(std::unique_ptr<Searcher> searcher)
    : searcher_(std::move(searcher)), learnt_(std::make_unique<Learnt>()) {}
Query::Query(Query&&) noexcept = default;
Query::~Query() = default;

void Query::route(Metric& metric, const Demand& demand, const RouteOptions& options, Routes& routes) {
  if (options.paths && options.ties == Ties::split) {
    throw InputError("paths cannot be kept under ties: split, where a pair takes all of its shortest paths");
  }
  if (!demand.capacities.empty() && (demand.all || options.ties == Ties::split)) {
    throw InputError("capacities need a list of pairs, and ties other than split");
  }
  Topology& topology = metric.topology();
  Device& device = topology.device();
  const Phase phase(device, "route");
  SearchGraph asked = metric.graph();
  asked.out.capacities = demand.capacities;
  const DemandSummary summary = check_demand(device, asked.out.nodes(), demand);
  const auto start_afresh = [&] {
    routes = Routes(device);  // the device keeps the blocks, and hands them out again
    routes.scale = metric.scale();
  };
  start_afresh();

  const unsigned needs = needs_of(asked, search_options_of(options), !demand.all);
  const bool may_use_index = (needs & ~kHierarchyMeets) == 0 && summary.pairs > 0;
  const bool chooses = may_use_index && options.method != Method::hierarchy &&
                       !MethodChoice(device.kind(), needs, Method::automatic).allows(options.method);
  const bool wants_index =
      chooses ? learnt_->choice.prefers_hierarchy(metric, demand, options, searcher_->visits_a_second())
              : may_use_index && options.method == Method::hierarchy;
  hierarchy::IndexKeeper& keeper = topology.hierarchy();
  const bool had_index = keeper.has_index();
  try {
    Stopwatch watch;
    const hierarchy::HierarchyIndex* index =
        wants_index ? keeper.get(topology.out(), topology.version(), searcher_->progress) : nullptr;
    if (!had_index) watch = {};
    if (index != nullptr) {
      hierarchy::HierarchySearcher searcher(*index, metric.customized(*index, options.ties), *searcher_, learnt_->pacer,
                                            options.arcs_wanted);
      route_with(searcher, !options.participation, metric, demand, summary, options, routes);
    } else {
      route_with(*searcher_, false, metric, demand, summary, options, routes);
    }
    if (chooses) learnt_->choice.observe(index != nullptr, watch.seconds());
  } catch (const OutOfMemory&) {
    if (!wants_index && !had_index) throw;
    keeper.give_way(topology.out());
    metric.forget_customizations();
    start_afresh();
    route_with(*searcher_, false, metric, demand, summary, options, routes);
  }
}

}  // namespace simrun
