#include "sim/engine/device_choice.hpp"

#include <algorithm>

#include "kernels/backends.hpp"
#include "kernels/error.hpp"

namespace simrun {
namespace {

// A search from every node over every arc, in every step. Below this the CPU is done before CUDA has started.
constexpr double kLeastWorkForGpu = 5e8;

bool is_small(const Config& config, const InputGraph& graph) {
  const double steps = static_cast<double>(config.steps) + 1;
  return static_cast<double>(graph.node_count()) * graph.arc_count() * steps < kLeastWorkForGpu;
}

int first_usable_gpu() {
  const std::vector<Gpu>& gpus = survey_gpus().gpus;
  const auto usable = std::ranges::find_if(gpus, [](const Gpu& gpu) { return gpu.problem.empty(); });
  return usable == gpus.end() ? 0 : usable->ordinal;
}

DeviceChoice open_automatically(const Scenario& scenario, const InputGraph& graph) {
  const Config& config = scenario.config;
  const auto cpu = [&](std::string reason) {
    return DeviceChoice{open_cpu(config.threads, config.memory_limit), std::move(reason)};
  };
  if (is_small(config, graph) && config.output.compression != OutputSpec::Compression::kGpu) {
    return cpu("the run is too small to repay starting a GPU");
  }
  if (!survey_gpus().problem.empty()) return cpu(survey_gpus().problem);
  if (!scenario.model.type->runs_on_gpu) return cpu("the model was compiled without nvcc");
  try {
    return {open_cuda(first_usable_gpu(), config.memory_limit), "it is the first GPU that can be used"};
  } catch (const std::runtime_error& failure) {
    return cpu(std::string("the GPU could not be opened: ") + failure.what());
  }
}

}  // namespace

std::string DeviceChoice::description() const {
  return device->name() + " (" + device->hardware() + ")" + (reason.empty() ? "" : ", since " + reason);
}

DeviceChoice open_device(const Scenario& scenario, const Inputs& inputs) {
  const Config& config = scenario.config;
  if (config.device == "auto") return open_automatically(scenario, *inputs.graph);
  if (config.device == "cpu") return {open_cpu(config.threads, config.memory_limit)};
  const std::size_t colon = config.device.find(':');
  const int ordinal = colon == std::string::npos ? first_usable_gpu() : std::stoi(config.device.substr(colon + 1));
  return {open_cuda(ordinal, config.memory_limit)};
}

}  // namespace simrun
