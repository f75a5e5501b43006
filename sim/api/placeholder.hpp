// Sections of a configuration that stand for what the caller brings in memory. They are never loaded.
#pragma once

#include "sim/config/yaml.hpp"

namespace simrun {

inline Value placeholder_graph() { return parse_yaml("generator: {type: path, nodes: 2}", {}); }
inline Value placeholder_destinations() { return parse_yaml("{type: file, file: in-memory}", {}); }

}  // namespace simrun
