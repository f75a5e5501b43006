// block, under `split`: settle the counts from a source, then turn them into shares from the furthest round back.
// A node's share takes the place of its count, which by then nothing else needs.
#include "kernels/cuda/settle.cuh"
#include "kernels/cuda/split.cuh"

namespace simrun {
namespace {

// With a list, `amounts` also tells which nodes lie on a path at all. Amounts stay below 2^62.
constexpr Units kOnAPath = Units{1} << 62;

__device__ void atomic_add_wide(__uint128_t& target, __uint128_t amount) {
  auto* halves = reinterpret_cast<std::uint64_t*>(&target);
  const auto low = static_cast<std::uint64_t>(amount);
  const bool carry = atomic_add(halves[0], low) > ~low;
  atomic_add(halves[1], static_cast<std::uint64_t>(amount >> 64) + carry);
}

__device__ __uint128_t warp_sum_wide(__uint128_t value) {
  for (int stride = kWarp / 2; stride > 0; stride /= 2) {
    const std::uint64_t low = __shfl_xor_sync(kAllLanes, static_cast<std::uint64_t>(value), stride);
    const std::uint64_t high = __shfl_xor_sync(kAllLanes, static_cast<std::uint64_t>(value >> 64), stride);
    value += static_cast<__uint128_t>(high) << 64 | low;
  }
  return value;
}

__device__ void add_totals(PairTotals& all, const PairTotals& own) {
  const PairTotals warp{warp_sum_wide(own.unit_hops), warp_sum_wide(own.nearness), warp_sum(own.units),
                        warp_sum(own.reachable)};
  if (lane_index() != 0 || warp.reachable == 0) return;
  atomic_add_wide(all.unit_hops, warp.unit_hops);
  atomic_add_wide(all.nearness, warp.nearness);
  atomic_add(all.units, warp.units);
  atomic_add(all.reachable, warp.reachable);
}

// Spreads the source's listed pairs over `amounts`, and answers each.
template <class Space>
__device__ void place_pairs(const SplitJob& job, Index group, const Space& space) {
  for (Index node = threadIdx.x; node < job.graph.out.nodes(); node += blockDim.x) space.amounts[node] = 0;
  __syncthreads();
  for (Index member = job.groups.starts[group] + threadIdx.x; member < job.groups.starts[group + 1];
       member += blockDim.x) {
    const Index pair = job.groups.pairs[member];
    const Index destination = job.list.destinations[pair];
    const bool reached = space.distances[destination] != Space::kUnreached;
    job.hops[pair] = reached ? space.hops(destination) : kNone;
    if (Space::kWeighted) job.distances[pair] = reached ? space.distances[destination] : kNone;
    atomicOr(reinterpret_cast<unsigned long long*>(&space.amounts[destination]), kOnAPath);
    atomic_add(space.amounts[destination], job.list.amount(pair));
  }
  __syncthreads();
}

// Returns the amount that goes from the source to this node.
template <bool kListed, class Space>
__device__ __forceinline__ Units share_out(const SplitJob& job, const Terrain& terrain, Index source,
                                           const Space& space, Index node) {
  using Count = typename Space::Count;
  const Count count = space.counts[node];
  const bool is_end = kListed ? space.amounts[node] != 0 : node != source;
  const Units amount = !is_end ? 0 : kListed ? space.amounts[node] - kOnAPath : job.product.amount(source, node);
  Count onward(0);
  bool passed = false;
  space.each_further(terrain, source, node, [&](Index arc, Index further) {
    if (kListed && space.amounts[further] == 0) return;
    const Count share = space.counts[further];
    onward = onward + share;
    passed = true;
    atomic_add(job.arc_loads[arc], to_units(count * share));
  });
  if (!is_end && !passed) return 0;
  if (kListed) space.amounts[node] = kOnAPath;
  if (job.participation && (job.endpoints || (passed && node != source))) job.participate(node, source);
  if (node == source) return amount;
  const Count passing = count * onward;
  space.counts[node] = (Count(static_cast<double>(amount)) + passing) / count;
  const Units load = to_units(passing) + (job.endpoints ? amount : 0);
  if (load != 0) atomic_add(job.node_loads[node], load);
  return amount;
}

template <class Space, bool kShared, bool kListed>
__global__ void __launch_bounds__(1024) split_kernel(const __grid_constant__ SplitJob job, WorkspaceHomes homes) {
  const Terrain terrain{job.graph.out, job.graph.in, job.graph.directed, job.graph.through};
  const Space space = homes.workspace<Space, kShared>(job.graph.out.nodes());
  Index* round_starts = homes.rounds(job.graph.out.nodes());
  PairTotals totals;
  for (Index group = blockIdx.x; group < job.groups.count; group += gridDim.x) {
    const Index source = job.groups.roots[group];
    const Index rounds = settle(terrain, source, space, true, round_starts);
    if (rounds == kNone) {
      job.tally->outgrown = 1;
      return;
    }
    if (kListed) place_pairs(job, group, space);
    Units sent = 0;
    Index first = round_starts[rounds - 1];
    for (Index round = rounds - 1, last = round_starts[rounds]; round >= 0; --round) {
      const Index next_first = round_starts[max(round - 1, 0)];  // early, as it comes from global memory
      for (Index place = first + threadIdx.x; place < last; place += blockDim.x) {
        const Index node = space.order[place];
        const Units amount = share_out<kListed>(job, terrain, source, space, node);
        sent += amount;
        if (kListed || node == source) continue;
        totals.add(amount, space.hops(node));
        if (job.nearness) totals.add_nearness(space.distances[node]);
      }
      __syncthreads();
      last = first;
      first = next_first;
    }
    if (job.endpoints && sent != 0) atomic_add(job.node_loads[source], sent);
  }
  if (!kListed) add_totals(job.tally->totals, totals);
}

template <bool kWeighted, bool kListed>
void launch_split(CudaDevice& gpu, const SplitJob& job, bool wide) {
  using Plain = Workspace<kWeighted, double>;
  using Large = Workspace<kWeighted, Wide>;
  const Index nodes = job.graph.out.nodes();
  const WorkspaceNeeds needs{.counts = true, .amounts = kListed};
  if (wide) {
    launch_with_workspaces<Large, SplitJob>(gpu, nullptr, split_kernel<Large, false, kListed>, job, nodes,
                                            job.groups.count, needs);
  } else {
    launch_with_workspaces<Plain>(gpu, split_kernel<Plain, true, kListed>, split_kernel<Plain, false, kListed>, job,
                                  nodes, job.groups.count, needs);
  }
}

}  // namespace

void split_by_block(CudaDevice& gpu, const SplitJob& job, bool wide) {
  const Phase phase(gpu, "block");
  const auto with_weights = job.listed ? launch_split<true, true> : launch_split<true, false>;
  const auto by_hops = job.listed ? launch_split<false, true> : launch_split<false, false>;
  (job.graph.weighted ? with_weights : by_hops)(gpu, job, wide);
}

}  // namespace simrun
