#include "sim/engine/simulation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "base/strings.hpp"
#include "kernels/backends.hpp"
#include "sim/engine/branching.hpp"
#include "sim/engine/model_errors.hpp"
#include "sim/engine/model_host.hpp"
#include "sim/engine/snapshot.hpp"
#include "sim/engine/state_file.hpp"

namespace simrun {
namespace {

std::vector<MetricColumn> columns_of(const DeclaredModel& model) {
  std::vector<MetricColumn> columns{
      {"mean_hops"}, {"unreachable", true}, {"max_load"}, {"alive", true}, {"edges", true}};
  for (const ScalarSpec& scalar : model.scalars) {
    if (!scalar.is_metric) continue;
    columns.push_back({scalar.name, scalar.type != ValueType::f32 && scalar.type != ValueType::f64});
  }
  return columns;
}

RouteOptions route_options_for(const Config& config, const ModelNeeds& needs, bool snapshots) {
  const OutputFields& fields = config.output.fields;
  const bool path_nodes = needs.paths || (snapshots && fields.paths);
  return {.ties = config.routing.ties,
          .method = config.routing.method,
          .endpoints = config.routing.endpoints,
          .list_pairs = needs.pairs || (snapshots && fields.pairs),
          .paths = path_nodes || (snapshots && !config.output.skims.empty()),
          .participation = needs.participation || (snapshots && fields.participation),
          .efficiency = needs.efficiency,
          .path_nodes = path_nodes,
          .max_cost = config.routing.max_cost};
}

std::uint64_t parse_hash(const std::string& text) { return std::stoull(text, nullptr, 16); }

}  // namespace

std::vector<MetricColumn> check_scenario(const Scenario& scenario, const Inputs& inputs) {
  return columns_of(declare_checked(scenario, inputs));
}

std::string hash_text(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

class Simulation::Impl {
 public:
  Impl(const Scenario& scenario, Inputs inputs, Device& device, SimulationOptions given)
      : options(std::move(given)),
        state(device, scenario, std::move(inputs)),
        host(
            state, [this](const std::string& text) { warn(text); }, options.progress),
        columns(columns_of(state.model)),
        input_hash(structure_hash()),
        route_options_(route_options_for(state.config, state.model.needs, options.snapshots)),
        own_routes_(device) {
    if (options.query == nullptr) options.query = &own_query_.emplace(make_searcher(device));
    options.query->set_progress(options.progress);
    state.graph.topology.share(options.contractions);
    for (const std::string& text : state.inputs.graph->warnings) keep_warning(text);
    for (const std::string& text : state.inputs.demand->warnings) keep_warning(text);
    const DestinationSpec& destinations = state.config.destinations;
    const std::int64_t count = destinations.count_among(state.graph.nodes());
    if (destinations.type == DestinationSpec::Type::kRandom && !state.model.needs.own_pairs &&
        count < destinations.count) {
      warn(fmt::format("destinations.count: each agent has only {} to choose from, and goes to all",
                       counted(count, "other node")));
    }
    if (options.launch_rules) host.launch_rules_with(options.launch_rules);
    run_model_code(state, [&] { host.prepare(); });
  }

  // A model may have something new to say at each of a million steps.
  void keep_warning(const std::string& text) {
    constexpr std::size_t kMostKept = 100;
    if (warnings.size() > kMostKept || std::ranges::count(warnings, text) > 0) return;
    warnings.push_back(warnings.size() < kMostKept ? text : "further warnings were not kept");
  }

  void advance() {
    Device& device = state.device;
    const Stopwatch whole;
    host.release_scratch();
    forget_step();
    {
      const Phase phase(device, "edits");
      state.begin_step();
      device.synchronize();
    }
    const Stopwatch routing;
    const Routes& routed = routes();
    times.route_ms = routing.milliseconds();
    {
      const Phase phase(device, "update");
      run_model_code(state, [&] { host.update(routed); });
    }
    collect_metrics(routed);
    times.step_ms = whole.milliseconds();
  }

  // Routes follow from the state, so a checkpoint holds none and they are made again if asked for.
  const Routes& routes() {
    if (state.step < 0) throw std::logic_error("a simulation has no routes before its first step");
    if (routes_ != nullptr) return *routes_;
    route_options_.random = tie_draws(state.config.seed, state.step);
    if (state.step > 0 || options.first_routes == nullptr) {
      route_into(own_routes_);
      routes_ = &own_routes_;
    } else {
      FirstRoutes& shared = *options.first_routes;
      if (const std::uint64_t key = routing_key(state, route_options_); shared.made_for != key) {
        shared.made_for.reset();
        route_into(shared.routes);
        shared.made_for = key;
      }
      routes_ = &shared.routes;
    }
    give_notices(*routes_);
    return *routes_;
  }

  std::uint64_t state_hash() {
    if (!hash) {
      StateList list = state.list();
      list.add_view("nodes/load", routes().node_loads.view());
      list.add_view("edges/load", routes().arc_loads.view());
      hash = hash_of(state.device, list);
    }
    return *hash;
  }

  std::uint64_t structure_hash() {
    StateList list;
    state.graph.list_structure(list);
    return hash_of(state.device, list);
  }

  void forget_step() {
    routes_ = nullptr;
    hash.reset();
  }

  void check_routed_for(const OutputFields& fields) const {
    if ((fields.paths && !route_options_.path_nodes) || (fields.participation && !route_options_.participation) ||
        (fields.pairs && state.pairs.is_product() && !route_options_.list_pairs && !route_options_.paths)) {
      throw std::logic_error("a snapshot was asked for more than output.fields names");
    }
  }

  SimulationOptions options;
  std::vector<std::string> warnings;
  RunState state;
  ModelHost host;
  const std::vector<MetricColumn> columns;
  const std::uint64_t input_hash;  // of the graph as loaded
  std::vector<double> metrics;
  StepTimes times;
  std::optional<std::uint64_t> hash;

 private:
  void route_into(Routes& result) {
    const Phase phase(state.device, "routing");
    route_options_.repeats = static_cast<double>(std::max<std::int64_t>(state.config.steps - state.step, 0)) + 1;
    state.pairs.route(*options.query, route_options_, result);
    state.device.synchronize();
  }

  void warn(const std::string& text) {
    keep_warning(text);
    if (options.notify) options.notify(text);
  }

  void give_notices(const Routes& routed) {
    const Method forced = route_options_.method;
    if (forced != Method::automatic && routed.method != forced && routed.method != Method::automatic &&
        options.notify && !std::exchange(told_of_method_, true)) {
      options.notify(
          fmt::format("routing.method: '{}' cannot serve step {} on {}, so '{}' does; the results are the same",
                      name_of(forced), state.step, state.device.name(), name_of(routed.method)));
    }
    constexpr std::string_view kRounded = "weights are rounded: ";
    const auto tells_of_it = [&](const std::string& text) { return text.starts_with(kRounded); };
    if (routed.scale.lost > 0 && !std::exchange(told_of_weights_, true) &&
        std::ranges::none_of(warnings, tells_of_it)) {
      warn(fmt::format(
          "{}beside the largest, {}, they are counted in units of {:g}, which at step {} moves those of {} by "
          "more than a thousandth. To close an edge, give it the weight inf",
          kRounded, routed.scale.largest, 1 / routed.scale.factor, state.step, counted(routed.scale.lost, "arc")));
    }
  }

  void collect_metrics(const Routes& routed) {
    metrics = {routed.mean_hops, static_cast<double>(routed.unreachable), routed.max_load,
               static_cast<double>(state.graph.alive_count), static_cast<double>(state.graph.edges())};
    for (const ScalarSpec& scalar : state.model.scalars) {
      if (!scalar.is_metric) continue;
      if (std::isnan(metrics.emplace_back(value_of(scalar))) && told_of_nan_.insert(&scalar).second) {
        host.warn(fmt::format(
            "step {}: the metric {} of the model {} is NaN, as after 0 / 0 or the root of a negative number",
            state.step, in_quotes(scalar.name), in_quotes(state.model.type.name)));
      }
    }
  }

  RouteOptions route_options_;
  std::optional<Query> own_query_;
  Routes own_routes_;
  const Routes* routes_ = nullptr;  // of the present step, once it is routed
  bool told_of_method_ = false;
  bool told_of_weights_ = false;
  std::set<const ScalarSpec*> told_of_nan_;
};

Simulation::Simulation(const Scenario& scenario, Inputs inputs, Device& device, SimulationOptions options) {
  if (device.kind() == DeviceKind::cuda && !scenario.model.type->runs_on_gpu) {
    throw InputError(fmt::format("device: the model {} was compiled without nvcc, and runs on the CPU only",
                                 in_quotes(scenario.model.type->name)));
  }
  impl_ = std::make_unique<Impl>(scenario, std::move(inputs), device, std::move(options));
}

Simulation::~Simulation() = default;

void Simulation::advance() { impl_->advance(); }
std::int64_t Simulation::step() const { return impl_->state.step; }
bool Simulation::finished() const { return stopped_by_model() || step() >= impl_->state.config.steps; }
bool Simulation::stopped_by_model() const { return impl_->state.stopped && step() >= 0; }

const std::vector<MetricColumn>& Simulation::metric_columns() const { return impl_->columns; }
std::span<const double> Simulation::metrics() const { return impl_->metrics; }
const std::vector<std::string>& Simulation::warnings() const { return impl_->warnings; }
StepTimes Simulation::times() const { return impl_->times; }
std::uint64_t Simulation::state_hash() { return impl_->state_hash(); }
StateList Simulation::state_list() { return impl_->state.list(); }
const SearchGraph& Simulation::graph() const { return impl_->state.graph.metric.graph(); }
const Routes& Simulation::routes() { return impl_->routes(); }

void Simulation::visit(const std::function<void(ModelHost&)>& work) {
  impl_->hash.reset();
  impl_->host.visit(step() < 0 ? nullptr : &routes(), work);
}

ArrayFile Simulation::describe_inputs() const {
  return describe_graph(*impl_->state.inputs.graph, impl_->state.model.fields, impl_->state.device);
}

ArrayFile Simulation::snapshot(const OutputFields& fields) {
  impl_->check_routed_for(fields);
  impl_->host.release_scratch();
  const bool graph_changed = impl_->structure_hash() != impl_->input_hash;
  ArrayFile snapshot = describe_step(impl_->state, routes(), fields, graph_changed, impl_->host);
  snapshot.attributes["state_hash"] = hash_text(state_hash());
  run_model_code(impl_->state, [&] { impl_->host.record(routes(), snapshot); });
  return snapshot;
}

ArrayFile Simulation::checkpoint() {
  RunState& state = impl_->state;
  ArrayFile checkpoint;
  checkpoint.attributes = {{"step", state.step},
                           {"state_hash", hash_text(state_hash())},
                           {"stopped_by_model", std::int64_t{state.stopped ? 1 : 0}},
                           {"input_graph_hash", hash_text(impl_->input_hash)}};
  if (!warnings().empty()) checkpoint.attributes["warnings"] = fmt::to_string(fmt::join(warnings(), "\n"));
  note_inputs(state, checkpoint);
  checkpoint.add("metrics", impl_->metrics, "metric");
  save_state(state.list(), checkpoint);
  return checkpoint;
}

void Simulation::restore(const ArrayFile& checkpoint, Restart restart) {
  RunState& state = impl_->state;
  if (parse_hash(checkpoint.text_attribute("input_graph_hash")) != impl_->input_hash) {
    throw InputError(std::string("graph: the checkpoint is of a run on another graph, or with other weights") +
                     (state.config.graph.depends_on_run_seed()
                          ? ". To keep a generated graph under another seed, set graph.generator.seed to that run's"
                          : ""));
  }
  const bool resumes = restart == Restart::kResume;
  impl_->forget_step();
  std::istringstream warned(checkpoint.attributes.contains("warnings") ? checkpoint.text_attribute("warnings") : "");
  for (std::string text; std::getline(warned, text);) impl_->keep_warning(text);
  restore_state(state.device, checkpoint, state.list());
  if (!resumes) warn_of_unused_first_values(checkpoint, state.model, impl_->host);
  state.step = checkpoint.integer_attribute("step");
  state.stopped = resumes && checkpoint.integer_attribute("stopped_by_model") != 0;
  state.restored(!resumes && destinations_differ(checkpoint, state));
  const std::span<const double> metrics = checkpoint.values<double>("metrics");
  impl_->metrics.assign(metrics.begin(), metrics.end());
  impl_->hash = parse_hash(checkpoint.text_attribute("state_hash"));
}

}  // namespace simrun
