// One run's searches, divided among ranks. Rank 0 alone holds the run. Each search goes down a binomial tree of ranks
// with its graph, and results are joined on the way up. A rank that fails answers with its failure, so every request
// gets exactly one answer. Loads are integers and lists are sorted: the bits do not depend on the number of ranks.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "kernels/routing/searcher.hpp"
#include "sim/mpi/ranks.hpp"

namespace simrun {

// For rank 0, while every other rank is in serve_searches(). Sets `signalled` once one of them has been told to stop.
std::unique_ptr<Searcher> make_shared_searcher(Ranks& ranks, Device& device, std::atomic<bool>& signalled);

// Returns once rank 0's Searcher is destroyed.
void serve_searches(Ranks& ranks, Device& device, const std::function<bool()>& signalled);

}  // namespace simrun
