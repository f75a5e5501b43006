#include <optional>

#include "kernels/cuda/searches.hpp"
#include "kernels/cuda/tight_arcs.cuh"

namespace simrun::cuda {
namespace {

// A generous rate, for a lower bound on the block method's time.
constexpr double kMostSplitArcsASecond = 3e11;

class SourceSearch {
 public:
  SourceSearch(CudaDevice& gpu, const SearchGraph& graph, const PairList* list, const AllPairs* product,
               const SearchOptions& options, Experience& experience, SearchResult& result)
      : gpu_(gpu),
        experience_(experience),
        result_(result),
        split_(options.ties == Ties::split),
        job_{graph, list != nullptr},
        keys_(gpu),
        tally_(gpu, 1) {
    if (job_.listed) {
      job_.list = *list;
      job_.hops = result.hops.reset(list->size()).data();
      job_.distances = result.distances.reset(graph.weighted ? list->size() : 0).data();
      all_ = grouped_.emplace(gpu, graph.out.nodes(), list->sources).view();
    } else {
      job_.product = *product;
      all_ = {.count = static_cast<Index>(product->sources.size()), .roots = product->sources.data()};
    }
    job_.endpoints = options.endpoints;
    job_.participation = options.participation;
    job_.inverse_distance = options.inverse_distance;
    job_.source_bits = bits_for(graph.out.nodes());
    job_.tally = tally_.data();
  }

  void run(const MethodChoice& choice) {
    if (job_.participation)
      job_.keys = keys_.reset(room_at_hand(gpu_, experience_.capacity_hint, sizeof(std::uint64_t)));
    const bool planned = split_ && !choice.only();
    Method method = planned ? plan(choice) : split_ ? *choice.only() : Method::block;
    while (true) {
      const Stopwatch stopwatch;
      restart();
      std::optional<SourceTally> tally = attempt(method, all_);
      if (tally && tally->deferred > 0) tally = attempt(Method::block, sources_of({.hops = job_.hops}).view());
      if (!tally || tally->overflowed != 0) {
        scaled_ = tally.has_value();
        method = Method::block;
      } else if (tally->keys > keys_.size()) {
        job_.keys = keys_.reset(tally->keys);
      } else {
        if (planned) experience_.planner.observe(stopwatch.seconds());
        result_.method = tally->deferred > all_.members / 2 ? Method::block : method;
        result_.totals = tally->totals;
        if (!job_.participation) return;
        experience_.capacity_hint = with_headroom(tally->keys);
        build_participation(gpu_, job_.graph.out.nodes(), keys_.resize(tally->keys), false, result_.participation);
        return;
      }
    }
  }

 private:
  PairGroups sources_of(const PairFilter& filter) const {
    return {gpu_, job_.graph.out.nodes(), job_.listed ? job_.list.sources : job_.product.sources, filter};
  }

  void restart() {
    if (job_.listed) gpu_.fill_bytes(job_.hops, kPendingByte, job_.list.size() * sizeof(Index));
    job_.node_loads = result_.node_loads.reset(job_.graph.out.nodes(), 0).data();
    job_.arc_loads = result_.arc_loads.reset(job_.graph.out.arcs(), 0).data();
    tally_.reset(1, 0);
  }

  // Empty if the method gave up.
  std::optional<SourceTally> attempt(Method method, const Groups& groups) {
    PairTotals of_lanes;
    const bool done = experience_.pace(gpu_, method, job_.graph.out, groups.count, [&](Index first, Index last) {
      job_.groups = groups.slice(first, last);
      if (method == Method::lanes) return split_by_lanes(gpu_, job_, of_lanes);
      if (method == Method::meet) {
        split_over_tight_arcs(gpu_, job_, experience_.tight_arcs_a_search);
      } else {
        split_ ? split_by_block(gpu_, job_, scaled_) : load_lowest_trees(gpu_, job_);
      }
      return true;
    });
    if (!done) return std::nullopt;
    SourceTally tally = fetch(gpu_, tally_.view(), 0);
    tally.totals = tally.totals + of_lanes;
    return tally;
  }

  Method plan(const MethodChoice& choice) {
    const Phase phase(gpu_, "plan");
    const Index nodes = job_.graph.out.nodes();
    const ProblemShape shape{nodes, job_.graph.out.arcs(), all_.count, all_.members};
    const Offset processors = gpu_.multiprocessors();
    std::vector<Candidate> candidates{
        {Method::meet, 4 * processors, fewest_seconds_to_meet(gpu_, job_.graph, all_)},
        {Method::lanes, 1024, 0},
        {Method::block, 8 * processors, static_cast<double>(shape.arcs) * all_.count / kMostSplitArcsASecond}};
    std::erase_if(candidates, [&](const Candidate& one) { return !choice.allows(one.method); });
    return experience_.planner.choose(shape, candidates, [&](Method method, Offset searches) {
      const PairGroups sample = sources_of({.share = static_cast<double>(searches) / all_.count});
      if (sample.view().count == 0) return Trial{.share = 0};
      const Stopwatch stopwatch;
      restart();
      const std::optional<SourceTally> tally = attempt(method, sample.view());
      return Trial{stopwatch.seconds(), static_cast<double>(sample.view().count) / all_.count,
                   tally ? static_cast<double>(tally->deferred) / sample.view().members : 1};
    });
  }

  CudaDevice& gpu_;
  Experience& experience_;
  SearchResult& result_;
  bool split_;
  SourceJob job_;
  std::optional<PairGroups> grouped_;
  Groups all_;
  Buffer<std::uint64_t> keys_;
  Buffer<SourceTally> tally_;
  bool scaled_ = false;
};

}  // namespace

void search_from_sources(CudaDevice& gpu, const SearchGraph& graph, const PairList* list, const AllPairs* product,
                         const SearchOptions& options, Experience& experience, SearchResult& result) {
  const MethodChoice choice(DeviceKind::cuda, needs_of(graph, options, list != nullptr), options.method);
  SourceSearch(gpu, graph, list, product, options, experience, result).run(choice);
}

}  // namespace simrun::cuda
