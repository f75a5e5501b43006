// Union-find that any number of threads may use at once. Each node starts as its own parent. A parent is never
// above its child, so a root is the lowest node of its tree whatever the order of the threads.
#pragma once

#include "kernels/atomics.hpp"

namespace simrun {

struct DisjointSets {
  Span<Index> parents;

  SIMRUN_HD Index root_of(Index node) const {
    for (Index parent = atomic_read(parents[node]); parent != node; parent = atomic_read(parents[node])) {
      const Index grandparent = atomic_read(parents[parent]);
      if (grandparent != parent) atomic_min(parents[node], grandparent);
      node = grandparent;
    }
    return node;
  }

  SIMRUN_HD void unite(Index a, Index b) const {
    for (a = root_of(a), b = root_of(b); a != b; a = root_of(a), b = root_of(b)) {
      const Index high = a < b ? b : a;
      if (atomic_replace(parents[high], high, a < b ? a : b) == high) return;
    }
  }
};

}  // namespace simrun
