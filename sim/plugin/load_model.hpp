// Loading a compiled model.
#pragma once

#include <filesystem>
#include <string>

#include "sim/model/model_type.hpp"

namespace simrun {

// The library stays loaded to the end. Throws InputError where it is no model for this version of simrun;
// the message begins with `subject`.
const ModelType& load_model(const std::filesystem::path& library, const std::string& subject);

}  // namespace simrun
