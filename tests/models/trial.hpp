// A run of a built-in model in memory, with its results as plain vectors.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "kernels/device.hpp"
#include "tests/reference/routing.hpp"
#include "tests/support/files.hpp"

namespace simrun::test {

using Numbers = std::vector<double>;

struct Recipe {
  std::string yaml;
  std::filesystem::path folder = {};  // where its files are
  std::vector<std::string> overrides = {};

  Recipe with(const std::vector<std::string>& more) const;
};

// configs/NAME.yaml
Recipe example(const std::string& name);

// The message of the InputError that stops the run before step 0; empty if none does.
std::string refusal_of(const Recipe& recipe);

class Trial {
 public:
  // On one CPU thread.
  explicit Trial(const Recipe& recipe);
  Trial(const Recipe& recipe, Device& device);
  ~Trial();

  Trial& advance();
  Trial& finish();
  bool finished() const;
  // Takes over the state of a trial on the CPU, through a checkpoint.
  Trial& branch_from(Trial& other);

  // By step.
  const Numbers& series(const std::string& metric) const { return series_.at(metric); }
  double last(const std::string& metric) const { return series(metric).back(); }
  // An array of the present snapshot, or else of run.h5.
  Numbers array(const std::string& path);
  // An array that is aligned with the arcs, by "from to" in ids.
  std::map<std::string, double> by_link(const std::string& path);
  std::vector<std::string> ids() const;
  // The graph last routed on.
  reference::Network network();
  std::uint64_t state_hash();

  std::vector<std::string> warnings;

 private:
  struct State;
  void start(const Recipe& recipe, Device& device);

  std::unique_ptr<Device> own_device_;
  std::unique_ptr<State> state_;
  std::map<std::string, Numbers> series_;
};

// Expects one state hash at every step, on the device and on one CPU thread.
void expect_same_bits(const Recipe& recipe, Device& device);

// Every node with every other.
std::vector<reference::Pair> all_pairs(int nodes);

}  // namespace simrun::test
