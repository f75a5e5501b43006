// The parts of parse_config() that read `graph` and `destinations`.
#pragma once

#include "sim/config/graph_spec.hpp"
#include "sim/config/value.hpp"

namespace simrun {

GraphSpec parse_graph_spec(const Value& graph);
DestinationSpec parse_destination_spec(const Value& destinations);

}  // namespace simrun
