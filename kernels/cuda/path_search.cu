#include "kernels/cuda/searches.hpp"
#include "kernels/cuda/tight_arcs.cuh"

namespace simrun::cuda {
namespace {

// Generous rates, for lower bounds on a method's time.
constexpr double kMostArcsASecond = 1e12;
constexpr double kMostLabelledArcsASecond = 1e11;
constexpr double kMostTileArcsASecond = 3e10;

class PathSearch {
 public:
  PathSearch(CudaDevice& gpu, const SearchGraph& graph, const PairList& pairs, const SearchOptions& options,
             Experience& experience, SearchResult& result)
      : gpu_(gpu),
        experience_(experience),
        options_(options),
        job_{graph, pairs},
        starts_(gpu, pairs.size()),
        own_arcs_(gpu, pairs.size() * PathSink::kOwnArcs),
        pool_(gpu),
        tally_(gpu, 1) {
    job_.sink.hops = result.hops.reset(pairs.size()).data();
    job_.sink.distances = result.distances.reset(graph.weighted ? pairs.size() : 0).data();
    job_.sink.starts = starts_.data();
    job_.sink.own_arcs = own_arcs_.data();
    job_.sink.tally = tally_.data();
  }

  const PathJob& job() const { return job_; }

  // Returns the method that settled most pairs.
  Method trace_all() {
    const PairGroups all = group({});
    provide(room_at_hand(gpu_, experience_.capacity_hint, sizeof(Index)));
    const MethodChoice choice(DeviceKind::cuda, needs_of(job_.graph, options_, true), options_.method);
    const bool planned = !choice.only();
    const Method method = planned ? plan(all.view(), choice) : *choice.only();
    while (true) {
      const Stopwatch stopwatch;
      restart();
      PathTally tally = trace(method, all.view());
      if (tally.deferred > 0) tally = trace(Method::block, group({.hops = job_.sink.hops}).view());
      if (tally.overflowed != 0) {
        scaled_ = true;
      } else if (tally.pooled > pool_.size()) {
        provide(tally.pooled);
      } else {
        if (planned) experience_.planner.observe(stopwatch.seconds());
        experience_.capacity_hint = with_headroom(tally.pooled);
        return tally.deferred > job_.pairs.size() / 2 ? Method::block : method;
      }
    }
  }

 private:
  PairGroups group(const PairFilter& filter) const {
    return {gpu_, job_.graph.out.nodes(), job_.pairs.destinations, filter};
  }

  bool is_plain() const {
    return options_.ties == Ties::lowest && goes_by_plain_hops(job_.graph) && job_.graph.limit == kNoLimit;
  }

  void provide(Offset arcs) {
    job_.sink.pool = pool_.reset(arcs).data();
    job_.sink.pool_size = arcs;
  }

  void restart() {
    gpu_.fill_bytes(job_.sink.hops, kPendingByte, job_.pairs.size() * sizeof(Index));
    tally_.reset(1, 0);
  }

  PathTally trace(Method method, const Groups& whole) {
    Buffer<Index> storage(gpu_);
    const Groups groups = !job_.graph.out.capacities.empty() ? single_groups(whole, storage)
                          : method == Method::block          ? divided_among_blocks(whole, storage)
                                                             : whole;
    experience_.pace(gpu_, method, job_.graph.out, groups.count, [&](Index first, Index last) {
      job_.groups = groups.slice(first, last);
      launch_method(method);
      return true;
    });
    return fetch(gpu_, tally_.view(), 0);
  }

  void launch_method(Method method) {
    if (method == Method::meet) {
      is_plain() ? trace_by_meet(gpu_, job_) : trace_tight_arcs(gpu_, job_, options_, experience_.tight_arcs_a_search);
    } else if (method == Method::bits) {
      trace_by_bits(gpu_, job_, experience_.levels_of_bits);
    } else if (is_plain() && job_.graph.symmetric) {
      trace_by_block_bfs(gpu_, job_);
    } else {
      trace_by_block_sssp(gpu_, job_, options_, scaled_);
    }
  }

  // A few destinations with many sources each would leave their walks to a few blocks. Several then repeat a search.
  Groups divided_among_blocks(const Groups& whole, Buffer<Index>& storage) const {
    constexpr Offset kPairsABlock = 2048;
    const Offset parts = std::min(2 * Offset{gpu_.multiprocessors()}, whole.members / kPairsABlock) / whole.count;
    return parts > 1 ? divide_groups(whole, static_cast<Index>(parts), storage) : whole;
  }

  Method plan(const Groups& all, const MethodChoice& choice) {
    const Phase phase(gpu_, "plan");
    const ProblemShape shape{job_.graph.out.nodes(), job_.graph.out.arcs(), all.count, all.members};
    const auto arcs = static_cast<double>(shape.arcs);
    const Offset processors = gpu_.multiprocessors();
    // A block's labels take a quarter of a byte a node.
    const Offset blocks_each = std::clamp<Offset>(4 * static_cast<Offset>(gpu_.shared_limit()) / shape.nodes, 1, 32);
    std::vector<Candidate> candidates{
        {Method::meet, 4 * processors, fewest_seconds_to_meet(gpu_, job_.graph, all)},
        {Method::bits, suits_small_bits(gpu_, {job_.graph, job_.pairs, all}) ? 32 * processors : 1024,
         arcs * all.count / 1024 / kMostTileArcsASecond},
        {Method::block, (is_plain() ? blocks_each : 4) * processors,
         arcs * all.count / (is_plain() ? kMostArcsASecond : kMostLabelledArcsASecond)}};
    std::erase_if(candidates, [&](const Candidate& one) { return !choice.allows(one.method); });
    return experience_.planner.choose(shape, candidates, [&](Method method, Offset searches) {
      const double share = static_cast<double>(searches) / all.count;
      const PairGroups sample = group({.share = share});
      if (sample.view().count == 0) return Trial{.share = 0};
      restart();
      const Stopwatch stopwatch;
      const bool deferred = trace(method, sample.view()).deferred > 0;
      const double seconds = stopwatch.seconds();
      const double left = deferred ? group({.share = share, .hops = job_.sink.hops}).view().count : 0;
      return Trial{seconds, static_cast<double>(sample.view().count) / all.count, left / sample.view().count};
    });
  }

  CudaDevice& gpu_;
  Experience& experience_;
  const SearchOptions& options_;
  PathJob job_;
  Buffer<Offset> starts_;
  Buffer<Index> own_arcs_;
  Buffer<Index> pool_;
  Buffer<PathTally> tally_;
  bool scaled_ = false;
};

}  // namespace

void search_single_paths(CudaDevice& gpu, const SearchGraph& graph, const PairList& pairs, const SearchOptions& options,
                         Experience& experience, SearchResult& result) {
  PathSearch search(gpu, graph, pairs, options, experience, result);
  result.method = search.trace_all();
  gather_paths(gpu, search.job(), options, result);
}

}  // namespace simrun::cuda
