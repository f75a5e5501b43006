// Rows of edges to CSR. Loops, parallel edges and the order of edges are settled here, for every source of graphs.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sim/graph/input_graph.hpp"

namespace simrun {

using Edge = std::pair<std::int32_t, std::int32_t>;

struct EdgeRows {
  std::vector<Edge> ends;     // node indices
  std::vector<bool> two_way;  // rows that are two arcs in a directed graph; it may end early
  std::vector<double> weights;
  std::vector<Attribute> attributes;
};

// Fills in the arcs, edge attributes and counts of a graph that has its ids, `directed`, `parallel` and `weighted`.
void assemble_graph(EdgeRows rows, InputGraph& graph);

// The values at these rows; row -1 gives a missing value.
Attribute gather(const Attribute& attribute, const std::vector<std::int32_t>& rows);

// The most that loading takes, attributes aside.
inline double bytes_to_load(double nodes, double edges) { return 40 * nodes + 56 * edges; }

}  // namespace simrun
