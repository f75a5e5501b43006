#include "simrun/path_finder.hpp"

#include <fmt/format.h>

#include "kernels/backends.hpp"
#include "sim/api/device_arrays.hpp"
#include "sim/api/host_copy.hpp"
#include "sim/api/nested_lists.hpp"
#include "sim/engine/device_choice.hpp"

namespace simrun {
namespace {

std::unique_ptr<Device> open_device_for(const PathOptions& options) {
  return choose_device(DeviceRequest::checked(options.device, options.threads, options.memory_limit)).whole.open();
}

RouteOptions route_options_of(const PathOptions& options) {
  const Ties ties = options.ties == TieRule::lowest   ? Ties::lowest
                    : options.ties == TieRule::random ? Ties::random
                                                      : Ties::split;
  return {.ties = ties,
          .endpoints = options.endpoints,
          .paths = options.paths && ties != Ties::split,
          .participation = options.participation};
}

}  // namespace

struct PathFinder::State {
  explicit State(const PathOptions& given)
      : seed(given.seed), options(route_options_of(given)), device(open_device_for(given)) {}

  const Routes& results() const {
    if (!routed) throw std::logic_error("there are no results: call route() after setting the graph or destinations");
    return routes;
  }

  void forget_results() {
    routed = false;
    paths.forget();
    participation.forget();
    for (HostCopy<double>* copy : {&node_loads, &arc_loads, &edge_loads, &costs}) copy->forget();
    for (HostCopy<Index>* copy : {&hops, &offsets, &targets}) copy->forget();
  }

  std::uint64_t seed;
  RouteOptions options;
  std::unique_ptr<Device> device;  // outlives every buffer

  ArrayGraph graph{*device};
  ArrayPairs pairs{*device};
  std::vector<Offset> first_pairs{0};  // by source, and the count of all; empty after set_pairs()

  Query query{make_searcher(*device)};
  Buffer<double> given_arc_loads{*device};
  Routes routes{*device};
  std::int64_t calls = 0;
  bool routed = false;
  HostLists paths, participation;
  HostCopy<double> node_loads, arc_loads, edge_loads, costs;
  HostCopy<Index> hops, offsets, targets;
};

PathFinder::PathFinder(const PathOptions& options) : state_(std::make_unique<State>(options)) {}
PathFinder::PathFinder(PathFinder&&) noexcept = default;
PathFinder& PathFinder::operator=(PathFinder&&) noexcept = default;
PathFinder::~PathFinder() = default;

void PathFinder::set_graph(const std::vector<std::vector<int>>& neighbors,
                           const std::vector<std::vector<double>>& weights) {
  set_csr(FlatLists(neighbors, "neighbors", weights, "weights").as_graph());
}

void PathFinder::set_destinations(const std::vector<std::vector<int>>& destinations,
                                  const std::vector<std::vector<double>>& amounts) {
  FlatLists flat(destinations, "destinations", amounts, "amounts");
  set_pairs(flat.as_pairs());
  state_->first_pairs = std::move(flat.offsets);
}

void PathFinder::set_csr(const CsrArrays& graph) {
  state_->graph.assign(graph);
  state_->forget_results();
}

void PathFinder::set_weights(std::span<const double> weights, bool on_gpu) {
  state_->graph.set_weights(weights, on_gpu);
  state_->forget_results();
}

void PathFinder::set_pairs(const PairArrays& pairs) {
  state_->pairs.assign(pairs);
  state_->first_pairs.clear();
  state_->forget_results();
}

void PathFinder::route() {
  State& state = *state_;
  const auto nodes = static_cast<std::size_t>(state.graph.arcs().nodes());
  if (!state.first_pairs.empty()) check_list_count(state.first_pairs.size() - 1, nodes, "destinations");
  state.forget_results();
  state.options.random = tie_draws(state.seed, state.calls++);
  state.query.route(state.graph.metric(), state.pairs.demand(), state.options, state.routes);
  state.graph.in_given_order(state.routes.arc_loads.view(), state.given_arc_loads);
  state.device->synchronize();
  state.routed = true;
}

void PathFinder::route(const std::vector<std::vector<int>>& neighbors,
                       const std::vector<std::vector<int>>& destinations) {
  set_graph(neighbors);
  set_destinations(destinations);
  route();
}

CsrView PathFinder::paths(Memory memory) {
  if (!state_->options.paths) throw std::logic_error("paths need PathOptions::paths, and ties other than split");
  return state_->paths.view(state_->results().paths, memory);
}

std::span<const int> PathFinder::path(int source, std::size_t k) {
  const std::vector<Offset>& first = state_->first_pairs;
  const CsrView all = paths();
  if (source < 0 || source >= std::ssize(first) - 1 ||
      k >= static_cast<std::size_t>(first[source + 1] - first[source])) {
    throw std::out_of_range(fmt::format("node {} has no destination number {}", source, k));
  }
  return all[first[source] + k];
}

CsrView PathFinder::participation(Memory memory) {
  if (!state_->options.participation) throw std::logic_error("participation lists need PathOptions::participation");
  return state_->participation.view(state_->results().participation, memory);
}

std::span<const double> PathFinder::node_loads(Memory memory) {
  return state_->node_loads.view(state_->results().node_loads, memory);
}

std::span<const double> PathFinder::arc_loads(Memory memory) {
  state_->results();
  return state_->arc_loads.view(state_->given_arc_loads, memory);
}

std::span<const int> PathFinder::hops(Memory memory) { return state_->hops.view(state_->results().hops, memory); }

std::span<const double> PathFinder::costs(Memory memory) { return state_->costs.view(state_->results().costs, memory); }

double PathFinder::edge_load(int from, int to) {
  State& state = *state_;
  const std::span<const double> loads = state.edge_loads.view(state.results().arc_loads, Memory::host);
  const auto on_host = [](HostCopy<Index>& copy, const Buffer<Index>& buffer) {
    return Span<const Index>(copy.view(buffer, Memory::host).data(), buffer.size());
  };
  const Adjacency arcs{on_host(state.offsets, state.graph.offsets()), on_host(state.targets, state.graph.targets())};
  const Index arc = from < 0 || from >= arcs.nodes() ? kNone : arcs.arc_between(from, to);
  if (arc == kNone) throw std::out_of_range(fmt::format("there is no edge from {} to {}", from, to));
  return loads[arc];
}

std::string PathFinder::device() const { return state_->device->name(); }

}  // namespace simrun
