// One whole routing step, from a graph and pairs in device memory to loads and lists in device memory.
// It keeps nothing from one call to the next but buffers, and gives the same bits on every device.
#pragma once

#include <memory>

#include "kernels/buffer.hpp"
#include "kernels/random.hpp"
#include "kernels/routing/options.hpp"

namespace simrun {

// Neighbour lists ascend and hold no self loop. An undirected edge is two arcs of equal weight.
struct RouteGraph {
  Span<const Index> offsets;  // nodes + 1
  Span<const Index> targets;
  bool directed = false;
  bool weighted = false;
  Span<const double> weights;        // by arc, if weighted. One that is negative or not finite is refused
  Span<const std::uint8_t> through;  // 0: a path may start or end here, but not pass. Empty: all are open
};

// Either a list of pairs or, with `all`, each of `sources` with every other node.
// Amounts and factors that are negative or not finite are refused, as are indices outside the graph.
struct Demand {
  bool all = false;
  Span<const Index> sources;  // with `all`: ascending and distinct

  Span<const Index> destinations;  // pairs may come in any order, repeat, and join a node to itself
  Span<const double> amounts;      // empty: 1 each

  Span<const double> source_factors;  // with `all`, by node: the amount is their product. Empty: 1
  Span<const double> destination_factors;
};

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
};

struct Routes {
  explicit Routes(Device& device)
      : node_loads(device),
        arc_loads(device),
        sources(device),
        destinations(device),
        amounts(device),
        hops(device),
        costs(device),
        paths(device),
        path_arcs(device),
        participation(device) {}

  Buffer<double> node_loads;
  Buffer<double> arc_loads;

  Buffer<Index> sources;  // these three with `all` and list_pairs only: by source, then destination
  Buffer<Index> destinations;
  Buffer<double> amounts;

  Buffer<Index> hops;       // by pair; kNone where unreachable
  Buffer<double> costs;     // by pair, if weighted; infinite where unreachable
  Lists paths;              // by pair: its nodes, ends included; empty where unreachable
  Buffer<Index> path_arcs;  // beside paths.entries: the arc taken from that node; kNone at the last
  Lists participation;      // by node: sources, ascending and once each

  Offset pairs = 0;
  Offset unreachable = 0;
  double mean_hops = 0;   // by amount, over reachable pairs; 0 if they carry none
  double max_load = 0;    // of a node
  double efficiency = 0;  // the mean of 1 / distance over all pairs

  double weight_scale = 1;  // weights were compared as whole multiples of its inverse
  Offset lost_weights = 0;  // arcs whose positive weight scaled to zero, and counted as one unit
  Method method = Method::automatic;
};

// What Routes::weight_scale is for a graph of that many nodes.
double weight_scale(double largest_weight, Index nodes);

class Router {
 public:
  explicit Router(Device& device);
  // With another Searcher than the device's own, such as one that divides the searches among processes.
  Router(Device& device, std::unique_ptr<Searcher> searcher);
  ~Router();
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;

  // Searches in smaller batches where memory is short, and throws OutOfMemory if even the results do not fit.
  void route(const RouteGraph& graph, const Demand& demand, const RouteOptions& options, Routes& routes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace simrun
