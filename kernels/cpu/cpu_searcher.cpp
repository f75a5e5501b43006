#include "kernels/cpu/cpu_searcher.hpp"

#include "kernels/cpu/methods.hpp"

namespace simrun {

void CpuSearcher::search(const SearchGraph& graph, const PairList& pairs, const SearchOptions& options,
                         SearchResult& result) {
  const Index nodes = graph.out.nodes();
  Ledger ledger(device_, graph, pairs.sources, true, options, result);
  result.method = Method::queue;
  if (!graph.weighted && graph.through.empty() &&
      (options.method == Method::meet || (options.method == Method::bits && options.ties != Ties::split))) {
    result.method = options.method;
    if (options.ties == Ties::split)
      return meet_split(pairs, Groups(device_, pairs, nodes, Groups::By::source), ledger);
    const Groups groups(device_, pairs, nodes, Groups::By::destination);
    if (options.method == Method::meet) return meet_from_destinations(pairs, groups, ledger);
    return bits_from_destinations(pairs, groups, widest_simd(), ledger);
  }
  if (options.ties == Ties::split) {
    queue_split(pairs, Groups(device_, pairs, nodes, Groups::By::source), ledger);
  } else if (options.ties == Ties::lowest &&
             count_distinct(device_, pairs.sources, nodes) <= count_distinct(device_, pairs.destinations, nodes)) {
    queue_from_sources(pairs, Groups(device_, pairs, nodes, Groups::By::source), ledger);
  } else {
    queue_from_destinations(pairs, Groups(device_, pairs, nodes, Groups::By::destination), ledger);
  }
}

void CpuSearcher::search(const SearchGraph& graph, const PairProduct& pairs, const SearchOptions& options,
                         SearchResult& result) {
  Ledger ledger(device_, graph, pairs.sources, false, options, result);
  result.method = Method::queue;
  queue_split(pairs, ledger);
}

}  // namespace simrun
