// The models that come with simrun.
#pragma once

#include <string_view>
#include <vector>

#include "sim/model/model_type.hpp"

namespace simrun {

const std::vector<const ModelType*>& built_in_models();

// Null where there is none of that name.
const ModelType* find_built_in_model(std::string_view name);

}  // namespace simrun
