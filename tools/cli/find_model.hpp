// The models that the program can run.
#pragma once

#include "sim/engine/scenario.hpp"

namespace simrun::cli {

// A ModelFinder.
ModelCode find_model(const ModelSpec& spec);

}  // namespace simrun::cli
