// simrun CONFIG [key.path=value ...]
#include <fmt/core.h>

#include "kernels/error.hpp"
#include "kernels/host_resources.hpp"
#include "sim/engine/device_choice.hpp"
#include "sim/engine/estimate.hpp"
#include "sim/engine/runner.hpp"
#include "sim/engine/stop_signals.hpp"
#include "sim/plugin/find_model.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"

namespace simrun::cli {
namespace {

struct RunArguments {
  std::filesystem::path config_file() const { return config; }
  ExistingRun existing() const {
    return resume ? ExistingRun::kResume : overwrite ? ExistingRun::kOverwrite : ExistingRun::kRefuse;
  }

  std::string command_line;
  std::string config;
  std::vector<std::string> overrides;
  bool check = false;
  bool resume = false;
  bool overwrite = false;
  bool quiet = false;
};

void print_estimate(const Estimate& estimate, const Device& device, Console& console) {
  console.inform(fmt::format("pairs: {:.0f}", estimate.pairs));
  console.inform(fmt::format("memory: about {}, of {} at hand; searches use part of the rest",
                             bytes_text(estimate.memory()),
                             bytes_text(static_cast<double>(device.memory().available))));
  console.inform(fmt::format("disk: about {} before compression, with {} snapshot{} of {}", bytes_text(estimate.disk()),
                             estimate.snapshots, estimate.snapshots == 1 ? "" : "s", bytes_text(estimate.snapshot)));
  console.inform("the configuration is valid; nothing was written");
}

std::string metrics_in_words(const RunResult& result) {
  std::string line;
  for (std::size_t i = 0; i < result.columns.size(); ++i) {
    const double value = result.metrics[i];
    line += (i == 0 ? "" : ", ") + result.columns[i].name + " " +
            (result.columns[i].integer ? fmt::format("{:.0f}", value) : fmt::format("{:.6g}", value));
  }
  return line;
}

int report_result(const RunResult& result, Console& console) {
  const RunSummary& summary = result.summary;
  if (summary.status == RunStatus::kStopped) {
    console.warn(fmt::format("stopped after step {}, with a checkpoint. To go on, add: --resume output.dir={}",
                             summary.steps, result.folder.string()));
    return kStopped;
  }
  if (result.was_finished) {
    console.inform(fmt::format("the run had already finished, at step {}", summary.steps));
  } else {
    console.inform(fmt::format("finished at step {}{} in {}; a step took {:.3f} ms, its routing {:.3f} ms",
                               summary.steps, result.stopped_by_model ? ", where the model stopped," : "",
                               duration_text(summary.seconds), summary.step_ms, summary.route_ms));
  }
  console.inform(metrics_in_words(result));
  console.inform(fmt::format("state_hash {}; the results are in {}", summary.state_hash, result.folder.string()));
  return kDone;
}

int run_single(const Value& configuration, const RunArguments& arguments, Console& console) {
  const Scenario scenario =
      make_scenario(configuration, make_model_finder(configuration, console.warner(), console.informer()));
  const Config& config = scenario.config;
  check_output_folder(config, arguments.existing());
  if (!arguments.check) catch_stop_signals();

  const Inputs inputs = load_inputs(config, {.memory_limit = config.memory_limit, .notice = console.warner()});
  console.inform("graph: " + inputs.graph->description);
  if (!inputs.travellers->description.empty()) console.inform("demand: " + inputs.travellers->description);
  check_scenario(scenario, inputs);
  const DeviceChoice choice = open_device(scenario, inputs);
  console.inform("device: " + choice.description());

  const RunOptions options{
      .config_name = arguments.config_file().stem().string(),
      .existing = arguments.existing(),
      .command_line = arguments.command_line,
      .simulation = {.notify = console.warner()},
      .inform = console.informer(),
      .after_step = [&](const Simulation& simulation) { console.progress("step", simulation.step(), config.steps); }};
  if (!arguments.check) return report_result(run_in_folder(scenario, inputs, *choice.device, options), console);
  rehearse_run(scenario, inputs, *choice.device, options);
  print_estimate(estimate_run(scenario, inputs), *choice.device, console);
  return kDone;
}

int run_configuration(const RunArguments& arguments) {
  if (arguments.config.empty())
    throw InputError("name a configuration file, as in: simrun model.yaml; see simrun --help");
  if (arguments.resume && arguments.overwrite) throw InputError("--resume and --overwrite exclude each other");
  Console console(arguments.quiet && !arguments.check);
  const Value configuration = load_config(arguments.config_file(), arguments.overrides, console.warner());
  if (const Value* sweep = configuration.find("sweep")) sweep->fail("this program runs single configurations only");
  return run_single(configuration, arguments, console);
}

}  // namespace

void add_run_command(Command program, const std::string& command_line) {
  const auto arguments = std::make_shared<RunArguments>(RunArguments{command_line});
  program.optional("CONFIG", arguments->config, "The YAML file that describes the run");
  program.optional("OVERRIDES", arguments->overrides, "Settings that replace the file's: key.path=value");
  program.flag("--check", arguments->check, "Validate, print the sizes to expect, and write nothing");
  program.flag("--resume", arguments->resume, "Go on from the newest checkpoint in output.dir, if there is one");
  program.flag("--overwrite", arguments->overwrite, "Replace the run in output.dir");
  program.flag("--quiet", arguments->quiet, "Print only warnings and errors");
  program.action([arguments] { return run_configuration(*arguments); });
}

}  // namespace simrun::cli
