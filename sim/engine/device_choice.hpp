// Turns the key `device` into a device.
#pragma once

#include <memory>
#include <string>

#include "kernels/device.hpp"
#include "sim/engine/inputs.hpp"
#include "sim/engine/scenario.hpp"

namespace simrun {

struct DeviceChoice {
  std::unique_ptr<Device> device;
  std::string reason;  // why `auto` chose it; empty where the configuration did

  // "cpu (processor, 8 threads), since ..."
  std::string description() const;
};

// Throws, with the reason, where a GPU is asked for and cannot be had.
DeviceChoice open_device(const Scenario& scenario, const Inputs& inputs);
// For work of unknown size: `auto` takes a GPU wherever one can be used.
DeviceChoice open_device(const Config& config);

}  // namespace simrun
