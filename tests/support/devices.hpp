// Runs a test on every back end:
//
//   using Sorting = test::DeviceTest;
//   SIMRUN_ON_EVERY_DEVICE(Sorting);
//   TEST_P(Sorting, IsStable) { Buffer<Index> keys(device(), ...); }
//
// The GPU's turn is skipped where there is none, and fails then under SIMRUN_REQUIRE_GPU=1.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "kernels/device.hpp"

#define SIMRUN_ON_EVERY_DEVICE(suite)                                   \
  INSTANTIATE_TEST_SUITE_P(On, suite, ::testing::Values("cpu", "cuda"), \
                           [](const auto& turn) { return std::string(turn.param); })

// For a test that is about the GPU alone.
#define SIMRUN_NEED_GPU()                                                            \
  if (const std::string problem = ::simrun::test::gpu_problem(); !problem.empty()) { \
    if (::simrun::test::gpu_required()) FAIL() << problem;                           \
    GTEST_SKIP() << problem;                                                         \
  }

namespace simrun::test {

// Empty where a GPU can be used.
std::string gpu_problem();
bool gpu_required();

class DeviceTest : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override;
  bool on_gpu() const { return std::string(GetParam()) == "cuda"; }
  Device& device() { return *device_; }
  // Another device of the same kind; 0 for no limit.
  std::unique_ptr<Device> open(std::size_t memory_limit = 0) const;

 private:
  std::unique_ptr<Device> device_;
};

}  // namespace simrun::test
