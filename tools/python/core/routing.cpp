#include "tools/python/core/routing.hpp"

#include <fmt/format.h>

#include "base/strings.hpp"
#include "kernels/backends.hpp"
#include "kernels/routing/query.hpp"
#include "sim/engine/device_choice.hpp"
#include "sim/engine/device_graph.hpp"

namespace simrun::python {

HostRoutes route_once(const Config& config, const InputGraph& graph, const HostDemand& demand, const Notice& notice,
                      const Progress& progress) {
  const double nodes = graph.node_count();
  const double work = (std::min(nodes, static_cast<double>(demand.sources.size())) + 1) * (nodes + graph.arc_count());
  const std::unique_ptr<Device> device =
      choose_device(DeviceRequest::of(config), {.step_work = work, .run_work = work}).whole.open();

  DeviceGraph on_device(*device, graph);
  const Buffer<Index> sources(*device, demand.sources);
  const Buffer<Index> destinations(*device, demand.destinations);
  const Buffer<double> amounts(*device, demand.amounts);
  Query query(make_searcher(*device));
  query.set_progress(progress);
  Routes routes(*device);
  query.route(on_device.metric, {demand.all, sources.view(), destinations.view(), amounts.view()},
              {.ties = config.routing.ties,
               .method = config.routing.method,
               .endpoints = config.routing.endpoints,
               .random = tie_draws(config.seed, 0),
               .list_pairs = demand.list_pairs,
               .paths = demand.paths,
               .max_cost = config.routing.max_cost},
              routes);
  if (routes.scale.lost > 0) {
    notice(fmt::format("weights are rounded to units of {:g}, which moves those of {} by more than a thousandth",
                       1 / routes.scale.factor, counted(routes.scale.lost, "arc")));
  }

  HostRoutes found{
      device->name(),        to_host(routes.node_loads),    std::vector<double>(graph.edge_count), to_host(routes.hops),
      to_host(routes.costs), to_host(routes.paths.offsets), to_host(routes.paths.entries)};
  const std::vector<double> arc_loads = to_host(routes.arc_loads);
  for (std::size_t arc = 0; arc < arc_loads.size(); ++arc) found.edge_loads[graph.edge_ids[arc]] += arc_loads[arc];
  return found;
}

}  // namespace simrun::python
