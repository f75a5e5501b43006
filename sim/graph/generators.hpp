// Generated graphs. They use integer arithmetic and counter-based draws, so a seed gives the same graph everywhere.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/config/graph_spec.hpp"
#include "sim/graph/assemble.hpp"

namespace simrun {

// How many edges generate_edges() gives.
std::int64_t generated_edge_count(const GeneratorSpec& spec, bool directed);

// Distinct edges between the nodes 0..N-1, with no loop.
std::vector<Edge> generate_edges(const GeneratorSpec& spec, bool directed, std::uint64_t seed);

}  // namespace simrun
