// The last of routing's three parts: pairs to route on a Metric, from device memory to loads and lists in device
// memory, with the same bits on every device.
#pragma once

#include <memory>

#include "kernels/routing/metric.hpp"
#include "kernels/routing/searcher.hpp"

namespace simrun {

// Either a list of pairs or, with `all`, each of `sources` with every other node.
// Amounts and factors that are negative or not finite are refused, as are indices outside the graph.
struct Demand {
  bool all = false;
  Span<const Index> sources;  // with `all`: ascending and distinct

  Span<const Index> destinations;  // pairs may come in any order, repeat, and join a node to itself
  Span<const double> amounts;      // empty: 1 each

  Span<const double> source_factors;  // with `all`, by node: the amount is their product. Empty: 1
  Span<const double> destination_factors;

  // By arc, for a list that is not `split`: an arc serves a pair only if this is at least its amount. Empty: all serve.
  Span<const double> capacities;
};

// A run, a PathFinder and Python's route() break ties alike, given one seed and step.
inline RandomStream tie_draws(std::uint64_t seed, std::int64_t step) { return RandomStream(seed, step, "sim_ties"); }

struct RouteOptions {
  Ties ties = Ties::lowest;
  Method method = Method::automatic;  // where it cannot serve, Routes::method tells which did
  bool endpoints = false;
  RandomStream random;  // under `random`, a pair draws as the entity of its place among the pairs

  // What to build beside loads and totals. None of these changes another result.
  bool list_pairs = false;  // with `all`: the pairs themselves, and their hops and costs
  bool paths = false;       // not under `split`; implies list_pairs
  bool participation = false;
  bool efficiency = false;
  bool loads = true;       // false spares the time that goes with every node and arc; max_load is then 0
  bool path_nodes = true;  // false leaves paths.entries empty, for a caller that needs only path_arcs

  double max_cost = HUGE_VAL;  // a pair that is farther apart, in hops if there are no weights, is unreachable
  double repeats = 1;          // how often this is likely to be asked from now on, which an index must repay
  // A method may end each path after so many arcs; its hops and cost stay. Only without path_nodes and participation.
  Index arcs_wanted = INT32_MAX;
};

struct Routes {
  explicit Routes(Device& on) : device(&on) {}
  Device* device;

  Buffer<double> node_loads{*device};
  Buffer<double> arc_loads{*device};

  Buffer<Index> sources{*device};  // these three with `all` and list_pairs only: by source, then destination
  Buffer<Index> destinations{*device};
  Buffer<double> amounts{*device};

  Buffer<Index> hops{*device};       // by pair; kNone where unreachable
  Buffer<double> costs{*device};     // by pair, if weighted; infinite where unreachable
  Lists paths{*device};              // by pair: its nodes, ends included; empty where unreachable
  Buffer<Index> path_arcs{*device};  // beside paths.entries: the arc taken from that node; kNone at the last
  Lists participation{*device};      // by node: sources, ascending and once each

  Offset pairs = 0;
  Offset unreachable = 0;
  double mean_hops = 0;   // by amount, over reachable pairs; 0 if they carry none
  double max_load = 0;    // of a node
  double efficiency = 0;  // the mean of 1 / distance over all pairs

  WeightScale scale;
  Method method = Method::automatic;
};

// A question that is asked again and again. It keeps what its searches have learnt about the best method and the
// sizes of their lists, so each kind of question should have its own.
class Query {
 public:
  // make_searcher() in backends.hpp gives the device's own Searcher.
  explicit Query(std::unique_ptr<Searcher> searcher);
  Query(Query&&) noexcept;
  ~Query();

  // Hears how far a long call has come.
  void set_progress(Progress progress) { searcher_->progress = std::move(progress); }

  // Searches in smaller batches where memory is short, and throws OutOfMemory if even the results do not fit.
  void route(Metric& metric, const Demand& demand, const RouteOptions& options, Routes& routes);

 private:
  struct Learnt;

  std::unique_ptr<Searcher> searcher_;
  std::unique_ptr<Learnt> learnt_;
};

}  // namespace simrun
