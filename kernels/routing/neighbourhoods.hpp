// Searches that run side by side share most of their work if their roots lie close together: they then pass a node
// in nearly the same levels.
#pragma once

#include <vector>

#include "kernels/routing/searcher.hpp"

namespace simrun {

// The roots, in an order in which each run of `run_length` lies close together. Host memory only.
std::vector<Index> order_by_neighbourhood(const Adjacency& arcs, Span<const Index> roots, Offset run_length);

}  // namespace simrun
