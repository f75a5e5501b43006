// What a run will need, told from its inputs before it starts. Sizes are those of step 0, in bytes.
#pragma once

#include "sim/engine/inputs.hpp"
#include "sim/engine/scenario.hpp"

namespace simrun {

struct Estimate {
  double pairs = 0;
  double state = 0;  // graph, pairs and fields; also a checkpoint, uncompressed
  // What routing builds, where the model or the output asks for it. The last two go by a few sampled searches.
  double pair_results = 0;
  double paths = 0;
  double participation = 0;

  double snapshot = 0;  // uncompressed
  std::int64_t snapshots = 0;
  double run_file = 0;

  // Searches come on top: they take what is left, in batches.
  double memory() const { return state + pair_results + paths + participation; }
  double disk() const { return run_file + 2 * state + snapshot * static_cast<double>(snapshots); }
};

// Throws InputError as check_scenario does.
Estimate estimate_run(const Scenario& scenario, const Inputs& inputs);

// Throws InputError, naming the largest list and its size, where pairs, paths and participation cannot fit.
void refuse_oversized_results(const Estimate& estimate, std::size_t memory_at_hand);

}  // namespace simrun
