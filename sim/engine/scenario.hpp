// A configuration together with its model.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/config/config.hpp"
#include "sim/graph/input_graph.hpp"
#include "sim/model/model_type.hpp"

namespace simrun {

struct ModelCode {
  const ModelType* type = nullptr;  // outlives every run of it
  std::string source;               // the text of model.source, for run.h5
  std::vector<InputFile> files;     // what it was made from: a resume refuses changes to them
};

// Throws InputError where there is no such model.
using ModelFinder = std::function<ModelCode(const ModelSpec&)>;

struct Scenario {
  Config config;  // with the model's name, all its parameters, and the defaults that it prefers
  ModelCode model;
};

// Checks all that can be checked without the input files. Takes microseconds.
Scenario make_scenario(const Value& configuration, const ModelFinder& find_model);

}  // namespace simrun
