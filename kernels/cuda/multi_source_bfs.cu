// bits: a breadth-first search from many destinations at once, a bit each (after Then et al., VLDB 2015).
//
// A tile is up to 1,024 destinations, held as up to eight 16-byte words a node. Level d says which of them a
// node reaches within d hops: its own words of level d - 1, or those of any neighbour, so no atomics are needed.
// Tiles run one after another along the grid's rows, so that each stays in the L2 cache. Every level is kept,
// and a path steps to the lowest neighbour that has its bit one level down. Pairs further apart than
// kMostLevels, or than memory allows, are deferred.
#include <vector>

#include "kernels/algorithms.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/paths.cuh"
#include "kernels/cuda/walk_team.cuh"

namespace simrun::cuda {
namespace {

constexpr int kBitsThreads = 256;
constexpr int kWordBits = 128;
constexpr int kWidestTileBits = 3;
constexpr int kMostLevels = 64;
constexpr Index kHubDegree = 96;  // above this, a node gets a whole block

// The groups from `first` up to `last`, as tiles.
struct Tiles {
  Index first;
  Index last;
  Index nodes;
  int width_bits;  // a node has 2^width_bits words

  SIMRUN_HD int width() const { return 1 << width_bits; }
  SIMRUN_HD Offset count() const { return ceil_div(last - first, kWordBits << width_bits); }
  SIMRUN_HD Offset words_each() const { return Offset{nodes} << width_bits; }

  // The place of a group's bit for a node, counted in 32-bit words; the bit is bit_of(group).
  __device__ Offset place_of(Index group, Index node) const {
    const int words = 4 << width_bits;
    const Index word = (group - first) / 32;
    return (Offset{word >> (width_bits + 2)} * nodes + node) * words + (word & (words - 1));
  }
  __device__ unsigned bit_of(Index group) const { return 1U << ((group - first) % 32); }
  __device__ bool has(const uint4* level, Index group, Index node) const {
    return (reinterpret_cast<const unsigned*>(level)[place_of(group, node)] & bit_of(group)) != 0;
  }
};

struct Levels {
  const uint4* at[kMostLevels + 1];  // from 1
};

struct LevelNews {
  Index grew;
  Index waiting;
};

__device__ uint4 operator|(uint4 a, uint4 b) { return make_uint4(a.x | b.x, a.y | b.y, a.z | b.z, a.w | b.w); }
__device__ bool is_full(uint4 word) { return (word.x & word.y & word.z & word.w) == 0xFFFFFFFF; }
__device__ bool differ(uint4 a, uint4 b) { return ((a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z) | (a.w ^ b.w)) != 0; }

// Level 1 is nearly empty, so each destination writes to its neighbours instead.
__global__ void push_first_level(PathJob job, Tiles tiles, uint4* level) {
  const Index group = tiles.first + static_cast<Index>(blockIdx.x);
  const Index destination = job.groups.roots[group];
  const Adjacency& in = job.graph.in;
  auto* words = reinterpret_cast<unsigned*>(level);
  if (threadIdx.x == 0) atomicOr(&words[tiles.place_of(group, destination)], tiles.bit_of(group));
  for (Offset arc = Offset{in.offsets[destination]} + threadIdx.x; arc < in.offsets[destination + 1];
       arc += blockDim.x) {
    atomicOr(&words[tiles.place_of(group, in.targets[arc])], tiles.bit_of(group));
  }
}

// Adds to `reached` the words of every `stride`-th neighbour from arc `first` on. `column` is the word of node 0.
__device__ uint4 pull(const Adjacency& out, const uint4* column, int width_bits, Index first, Index last, Index stride,
                      uint4 reached) {
  const auto word_at = [&](Offset arc) { return __ldg(&column[Offset{out.targets[arc]} << width_bits]); };
  Offset arc = first;
  for (; arc + 3 * stride < last && !is_full(reached); arc += 4 * stride) {
    reached = reached | word_at(arc) | word_at(arc + stride) | word_at(arc + 2 * stride) | word_at(arc + 3 * stride);
  }
  if (is_full(reached)) return reached;
  for (; arc < last; arc += stride) reached = reached | word_at(arc);
  return reached;
}

// The first blocks of a row take a hub each, so that these long jobs start early.
__global__ void pull_level(Adjacency out, Tiles tiles, Span<const Index> hubs, const uint4* before, uint4* after,
                           LevelNews* news) {
  __shared__ uint4 parts[kBitsThreads];
  const int thread = static_cast<int>(threadIdx.x);
  const Offset column = blockIdx.y * tiles.words_each() + (thread & (tiles.width() - 1));
  const Index row = thread >> tiles.width_bits;
  const Index rows = kBitsThreads >> tiles.width_bits;
  const bool on_hub = blockIdx.x < hubs.size();
  const Offset node = on_hub ? hubs[blockIdx.x] : (blockIdx.x - hubs.size()) * rows + row;
  if (node >= tiles.nodes) return;
  const Index first = out.offsets[node];
  const Index last = out.offsets[node + 1];
  if (!on_hub && last - first > kHubDegree) return;
  const Offset place = column + (node << tiles.width_bits);
  const uint4 own = before[place];
  uint4 reached =
      pull(out, before + column, tiles.width_bits, on_hub ? first + row : first, last, on_hub ? rows : 1, own);
  if (on_hub) {
    for (int half = kBitsThreads / 2; half >= tiles.width(); half /= 2) {
      if (thread >= half && thread < 2 * half) parts[thread] = reached;
      __syncthreads();
      if (thread < half) reached = reached | parts[thread + half];
    }
    if (row != 0) return;
  }
  after[place] = reached;
  if (differ(reached, own) && news->grew == 0) news->grew = 1;
}

// Gives their hops to the pairs that this level joins.
__global__ void note_arrivals(PathJob job, Tiles tiles, const uint4* level, Index depth, LevelNews* news) {
  const Index last = job.groups.starts[tiles.last];
  bool waiting = false;
  for (Offset member = job.groups.starts[tiles.first] + Offset{blockIdx.x} * kBitsThreads + threadIdx.x; member < last;
       member += gridDim.x * kBitsThreads) {
    const Index pair = job.groups.pairs[member];
    if (job.sink.hops[pair] != kPending) continue;
    const Index group = job.groups.owner(member);
    const Index source = job.pairs.sources[pair];
    if (tiles.has(level, group, source)) {
      job.sink.hops[pair] = source == job.groups.roots[group] ? 0 : depth;
    } else {
      waiting = true;
    }
  }
  if (__syncthreads_or(waiting) != 0 && threadIdx.x == 0) news->waiting = 1;
}

__global__ void walk_levels(PathJob job, Tiles tiles, const __grid_constant__ Levels levels, bool exhausted) {
  const WalkTeam team;
  const Index last = job.groups.starts[tiles.last];
  for (Offset member =
           job.groups.starts[tiles.first] + (Offset{blockIdx.x} * kBitsThreads + threadIdx.x) / WalkTeam::kSize;
       member < last; member += gridDim.x * (kBitsThreads / WalkTeam::kSize)) {
    const Index pair = job.groups.pairs[member];
    const Index hops = team.from_leader(team.leads() ? job.sink.hops[pair] : 0);
    if (hops == kPending && team.leads()) exhausted ? job.sink.unreachable(pair) : job.sink.defer();
    if (hops <= 0) continue;
    const Index group = job.groups.owner(member);
    team.write_path(job, pair, job.groups.roots[group], hops,
                    [&](Index node, Index depth) { return tiles.has(levels.at[depth], group, node); });
  }
}

struct IsHub {
  Adjacency out;
  SIMRUN_HD bool operator()(Offset node) const { return out.degree(static_cast<Index>(node)) > kHubDegree; }
};

// Takes `words` for each level, and returns how many levels there were.
int trace_tiles(CudaDevice& gpu, const PathJob& job, const Tiles& tiles, Offset words, Span<const Index> hubs) {
  const Grid over_pairs{
      std::min<Offset>(ceil_div(job.groups.members, kBitsThreads / WalkTeam::kSize), 8 * gpu.multiprocessors()),
      kBitsThreads};
  const Grid over_nodes{hubs.size() + ceil_div(tiles.words_each(), kBitsThreads), kBitsThreads, 0, tiles.count()};
  Buffer<LevelNews> news(gpu);
  news.reset(kMostLevels + 1, 0);
  std::vector<Buffer<uint4>> kept;
  Levels levels{};
  LevelNews latest{1, 1};
  int depth = 0;
  const auto has_room = [&] { return gpu.memory().available >= 2 * words * sizeof(uint4); };
  while (latest.grew != 0 && latest.waiting != 0 && depth < kMostLevels && has_room()) {
    uint4* level = kept.emplace_back(gpu, words).data();
    levels.at[++depth] = level;
    if (depth == 1) {
      gpu.fill_bytes(level, 0, words * sizeof(uint4));
      launch(gpu, push_first_level, {tiles.last - tiles.first, 64}, job, tiles, level);
    } else {
      launch(gpu, pull_level, over_nodes, job.graph.out, tiles, hubs, levels.at[depth - 1], level, news.data() + depth);
    }
    launch(gpu, note_arrivals, over_pairs, job, tiles, level, depth, news.data() + depth);
    if (depth > 1) latest = fetch(gpu, news.view(), depth);
  }
  launch(gpu, walk_levels, over_pairs, job, tiles, levels, latest.grew == 0);
  return depth;
}

}  // namespace

void trace_by_bits(CudaDevice& gpu, const PathJob& job, int& expected_levels) {
  const Phase phase(gpu, "bits");
  if (suits_small_bits(gpu, job)) return trace_by_small_bits(gpu, job);
  const Index nodes = job.graph.out.nodes();
  Buffer<Index> hubs(gpu);
  select_indices(nodes, IsHub{job.graph.out}, hubs);
  int width_bits = 0;
  while (width_bits < kWidestTileBits && (kWordBits << width_bits) < job.groups.count) ++width_bits;
  constexpr Offset kMostTiles = 1024;
  const Offset wanted = std::min(kMostTiles, ceil_div(job.groups.count, kWordBits << width_bits));
  for (Tiles tiles{0, 0, nodes, width_bits}; tiles.first < job.groups.count; tiles.first = tiles.last) {
    const Offset count = affordable(gpu, expected_levels * tiles.words_each() * sizeof(uint4), wanted);
    tiles.last =
        static_cast<Index>(std::min<Offset>(job.groups.count, tiles.first + count * (kWordBits << width_bits)));
    // A last, smaller batch takes as much as the others, so that the pool can give it their blocks.
    expected_levels = std::max(expected_levels, trace_tiles(gpu, job, tiles, count * tiles.words_each(), hubs.view()));
  }
}

}  // namespace simrun::cuda
