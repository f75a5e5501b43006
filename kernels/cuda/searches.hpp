// The two kinds of search on the GPU, each from the choice of a method to the finished result.
#pragma once

#include "base/stopwatch.hpp"
#include "kernels/cuda/cuda_device.hpp"
#include "kernels/cuda/planner.hpp"
#include "kernels/routing/methods.hpp"
#include "kernels/routing/pacer.hpp"

namespace simrun::cuda {

// What a query's searches of one kind have learnt.
struct Experience {
  const Progress& progress;
  Planner planner;
  std::array<Pacer, kMethodNames.size()> pacers;
  // How many entries to provide for a list whose length shows only in the search. It is left at a little more than
  // was needed, so that the next search seldom has to be made twice.
  Offset capacity_hint = 0;
  double tight_arcs_a_search = 256;
  int levels_of_bits = 16;

  template <class Launch>
  bool pace(CudaDevice& gpu, Method method, const Adjacency& arcs, Offset searches, const Launch& launch) {
    const Offset side_by_side = gpu.multiprocessors() * (method == Method::block ? 4 : 32);
    return pacers.at(static_cast<std::size_t>(method))
        .run(gpu, searches, Offset{arcs.nodes()} + arcs.arcs(), side_by_side, progress, launch);
  }
};

void search_single_paths(CudaDevice& gpu, const SearchGraph& graph, const PairList& pairs, const SearchOptions& options,
                         Experience& experience, SearchResult& result);
// Of `list` if it is given, else of `product`.
void search_from_sources(CudaDevice& gpu, const SearchGraph& graph, const PairList* list, const AllPairs* product,
                         const SearchOptions& options, Experience& experience, SearchResult& result);

inline Offset with_headroom(Offset needed) { return needed + needed / 16 + 1024; }

// A guess at a list's length is no reason to run out of memory.
inline Offset room_at_hand(const CudaDevice& gpu, Offset capacity_hint, std::size_t bytes_each) {
  return std::min(capacity_hint, static_cast<Offset>(gpu.memory().available / 4 / bytes_each));
}

}  // namespace simrun::cuda
