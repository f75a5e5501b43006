// A caller's vectors of vectors, as the CSR that routing takes.
#pragma once

#include <vector>

#include "kernels/portable.hpp"

namespace simrun {

void check_list_count(std::size_t lists, std::size_t nodes, const char* name);

// Throws InputError unless `values` is empty or has a finite value, not negative, for each entry of `lists`.
void check_values_beside(const std::vector<std::vector<int>>& lists, const std::vector<std::vector<double>>& values,
                         const char* name);

// Throws InputError unless every entry is the index of one of the lists.
void check_node_lists(const std::vector<std::vector<int>>& lists, const char* name);

struct HostGraph {
  // Neighbours then ascend, with no loop and no repeat. Reuses the memory. After InputError nothing has changed.
  void assign(const std::vector<std::vector<int>>& neighbors, const std::vector<std::vector<double>>& edge_weights);

  Index nodes() const { return static_cast<Index>(offsets.size()) - 1; }
  // kNone where there is no such arc.
  Index find_arc(Index from, Index to) const;

  std::vector<Index> offsets{0};
  std::vector<Index> targets;
  std::vector<double> weights;
  bool weighted = false;
  bool directed = false;  // whether any arc lacks a twin of its weight
};

}  // namespace simrun
