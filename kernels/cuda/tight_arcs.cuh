// `meet` beyond `lowest` by hops. The searches only list the tight arcs between each group's root and its goals, which
// on a small-world graph are a dozen a pair. Paths are then counted, drawn or loaded on those arcs alone.
#pragma once

#include "kernels/cuda/paths.cuh"
#include "kernels/cuda/sources.cuh"
#include "kernels/cuda/warp.cuh"

namespace simrun::cuda {

// With more goals than this, one whole search from the root costs less.
inline constexpr Index kMostGoals = 2048;
// The hops of a pair whose tight arcs are listed.
inline constexpr Index kMet = -3;

struct MeetJob {
  SearchGraph graph;  // `out` leads from the goals to the roots
  PairList pairs;
  Span<const Index> goals;  // by pair
  Groups groups;
  Index* hops;  // becomes kMet or kNone, or stays pending
  std::int64_t* distances;

  // Each is group << arc_bits | arc, of `out`, and may repeat. If they do not all fit, the searches are made again.
  Span<std::uint64_t> keys;
  Offset* keys_made;
  int arc_bits;

  SIMRUN_HD std::uint64_t key(Index group, Index arc) const {
    return static_cast<std::uint64_t>(group) << arc_bits | arc;
  }
};

// A warp's keys, for which it takes room a piece at a time. All lanes make each call.
class TightArcSink {
 public:
  __device__ explicit TightArcSink(const MeetJob& job) : job_(job) {}

  // The root has no tight arc, and one lane gives it a key all the same, which is its group's last.
  __device__ void open_group(Index group, bool adds_root) {
    group_ = group;
    add(adds_root, job_.graph.out.arcs());
  }
  __device__ __forceinline__ void add(bool adds, Index arc) {
    const unsigned adding = lanes_where(adds);
    if (__popc(adding) > left_) {
      close();
      next_ = from_lane(lane_index() == 0 ? atomic_add(*job_.keys_made, kPiece) : 0, 0);
      left_ = kPiece;
    }
    if (adds) write(lanes_before(adding), job_.key(group_, arc));
    next_ += __popc(adding);
    left_ -= __popc(adding);
  }
  // Pads the piece with keys of no group.
  __device__ __forceinline__ void close() const {
#pragma unroll 1
    for (int i = lane_index(); i < left_; i += kWarp) write(i, job_.key(job_.groups.count, 0));
  }

 private:
  static constexpr int kPiece = 64;

  __device__ void write(int place, std::uint64_t key) const {
    if (next_ + place < job_.keys.size()) job_.keys[next_ + place] = key;
  }

  const MeetJob& job_;
  Offset next_ = 0;
  int left_ = 0;
  Index group_ = 0;
};

// The arc of `reverse` that goes against one of `arcs`, from `tail`. Parallel arcs have the same order in both.
__device__ inline Index opposite_arc(const Adjacency& arcs, const Adjacency& reverse, Index tail, Index arc) {
  const Index head = arcs.ascending()[arc];
  Index first = arc;
  while (first > arcs.offsets[tail] && arcs.ascending()[first - 1] == head) --first;
  const Span<const Index> back = reverse.ascending().slice(reverse.offsets[head], reverse.offsets[head + 1]);
  return reverse.offsets[head] + static_cast<Index>(lower_bound(back, tail)) + (arc - first);
}

// The first needs plain hops and no cost limit.
void list_tight_arcs_by_hops(CudaDevice& gpu, const MeetJob& job);
void list_tight_arcs_by_dijkstra(CudaDevice& gpu, const MeetJob& job);

// A lower bound on the searches' time. It spares a trial that would take long where roots are few and have many goals.
double fewest_seconds_to_meet(const CudaDevice& gpu, const SearchGraph& graph, const Groups& groups);

// These two defer what lies too deep. `keys_a_group` is a guess, which they improve.
void trace_tight_arcs(CudaDevice& gpu, const PathJob& job, const SearchOptions& options, double& keys_a_group);
void split_over_tight_arcs(CudaDevice& gpu, const SourceJob& job, double& keys_a_group);

}  // namespace simrun::cuda
