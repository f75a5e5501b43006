// Once the keys are sorted, a group's tight arcs stand together, by tail and then in list order, which is the order of
// the sums in arithmetic.hpp. A warp takes each group. The first arc of a tail stands for that node.
#include "kernels/algorithms.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/searches.hpp"
#include "kernels/cuda/tight_arcs.cuh"

namespace simrun::cuda {
namespace {

// Up to this many of a group's arcs stay in shared memory.
constexpr Index kNearArcs = 224;
// Each round goes over all of a group's arcs.
constexpr Index kMostRounds = 256;
constexpr Index kNoRound = INT32_MAX;

// A group's arcs, by place. In columns, so that the lanes' accesses fall into different banks.
struct ArcColumns {
  static constexpr Offset kDoublesAnArc = 4;

  double* counts;  // at a node, its number of paths; at its further arcs, how many of these take earlier ones
  Index* arcs;
  Index* tails;
  Index* heads;   // as places
  Index* rounds;  // these two at a node: the most hops to the root, and the fewest
  Index* hops;
  Index* waiting;  // a list of the nodes that are yet to be counted

  __device__ void lay_out(double* memory, Index size) {
    counts = memory;
    arcs = reinterpret_cast<Index*>(counts + size);
    tails = arcs + size;
    heads = tails + size;
    rounds = heads + size;
    hops = rounds + size;
    waiting = hops + size;
  }
};

struct TailOf {
  Span<const Index> offsets;
  SIMRUN_HD Index operator()(Offset arc) const { return static_cast<Index>(segment_of(offsets, arc)); }
};

struct TightArcs {
  MeetJob job;  // with the keys sorted and distinct, and *keys_made their number
  double* columns;
  Span<const Index> tails;  // by arc; empty where the keys are too few to repay it
};

// One group's arcs, of which the last is the root's stand-in. The calls that write are for all lanes.
struct TightGroup : ArcColumns {
  const MeetJob& job;
  Index group;
  Index root;
  Offset first;
  Index size;

  __device__ TightGroup(const TightArcs& all, Index which) : job(all.job), group(which), root(job.groups.roots[which]) {
    const Span<const std::uint64_t> keys(job.keys.data(), *job.keys_made);
    const Offset bound = lower_bound(keys, job.key(group + lane_index() % 2, 0));
    first = from_lane(bound, 0);
    size = static_cast<Index>(from_lane(bound, 1) - first);
    __shared__ double near_columns[kNearArcs * kDoublesAnArc];
    lay_out(size <= kNearArcs ? near_columns : all.columns + first * kDoublesAnArc, size);
    link(all.tails);
  }

  template <class Visit>
  __device__ void each_pair(const Visit& visit) const {
    for (Index member = job.groups.starts[group] + lane_index(); member < job.groups.starts[group + 1]; member += kWarp)
      visit(job.groups.pairs[member]);
  }
  __device__ Index members() const { return job.groups.starts[group + 1] - job.groups.starts[group]; }

  __device__ Index place_of(Index node) const {
    if (node == root) return size - 1;
    return static_cast<Index>(partition_point(size - 1, [&](Offset place) { return tails[place] < node; }));
  }
  __device__ bool leaves(Index place, Index node_place) const { return tails[place] == tails[node_place]; }
  __device__ bool is_node(Index place) const { return place == 0 || !leaves(place, place - 1); }

  // Returns the last round, or kNone where the paths are too long or too many.
  __device__ Index count_paths() const {
    Index left = keep_waiting(size - 1, [&](Index place) { return is_node(place) ? place : +kNone; });
    for (Index round = 1; round <= kMostRounds; ++round) {
      bool overflows = false;
      left = keep_waiting(left, [&](Index i) {
        const Index node = waiting[i];
        if (!count_paths_from(node, round)) return node;
        overflows |= overflowed(counts[node]);
        return +kNone;
      });
      if (lanes_where(overflows) != 0) break;
      if (left == 0) return round;
    }
    return kNone;
  }

  // By bisection, since a hub may have hundreds of tight arcs.
  __device__ Index draw(Index node, Random& random) const {
    const double threshold = random.uniform() * counts[node];
    const auto is_reached = [&](Offset further) {
      const auto place = static_cast<Index>(node + 1 + further);
      return leaves(place, node) && counts[place] <= threshold;
    };
    return node + (is_reached(0) ? static_cast<Index>(partition_point(size - 1 - node, is_reached)) : 0);
  }

 private:
  // Lists what node_at(0), ..., node_at(count - 1) return other than kNone, and returns how many these are.
  template <class NodeAt>
  __device__ Index keep_waiting(Index count, const NodeAt& node_at) const {
    Index kept = 0;
    for (Index chunk = 0; chunk < count; chunk += kWarp) {
      const Index node = chunk + lane_index() < count ? node_at(chunk + lane_index()) : kNone;
      __syncwarp();
      const unsigned keeping = lanes_where(node != kNone);
      if (node != kNone) waiting[kept + lanes_before(keeping)] = node;
      kept += __popc(keeping);
    }
    __syncwarp();
    return kept;
  }

  // False unless all of the node's heads were counted in earlier rounds.
  __device__ bool count_paths_from(Index node, Index round) const {
    const Index tail = tails[node];
    double count = 0;
    Index fewest = INT32_MAX;
    for (Index place = node; tails[place] == tail; ++place) {
      const Index head = heads[place];
      if (rounds[head] >= round) return false;
      fewest = min(fewest, hops[head] + 1);
      counts[place] = count;
      count += counts[head];
    }
    rounds[node] = round;
    hops[node] = fewest;
    counts[node] = count;
    return true;
  }

  __device__ void link(Span<const Index> tails_by_arc) const {
    const Adjacency& out = job.graph.out;
    for (Index place = lane_index(); place < size - 1; place += kWarp) {
      const auto arc = static_cast<Index>(job.keys[first + place] - job.key(group, 0));
      const Index head = out.targets[arc];
      tails[place] = tails_by_arc.empty() ? TailOf{out.offsets}(arc) : tails_by_arc[arc];
      arcs[place] = arc;
      heads[place] = head;
      rounds[place] = kNoRound;
    }
    if (lane_index() == 0) {
      arcs[size - 1] = heads[size - 1] = kNone;
      tails[size - 1] = root;
      rounds[size - 1] = hops[size - 1] = 0;
      counts[size - 1] = 1;
    }
    __syncwarp();
    for (Index place = lane_index(); place < size - 1; place += kWarp) heads[place] = place_of(heads[place]);
    __syncwarp();
  }
};

__global__ void __launch_bounds__(kWarp)
    walk_tight_arcs(const __grid_constant__ TightArcs all, PathSink sink, bool at_random, RandomStream stream) {
  const TightGroup group(all, static_cast<Index>(blockIdx.x));
  const bool counted = !at_random || group.count_paths() != kNone;
  group.each_pair([&](Index pair) {
    if (sink.hops[pair] == kNone) return;
    if (sink.hops[pair] != kMet || !counted) {
      sink.hops[pair] = kPending;
      return sink.defer();
    }
    const Index start = group.place_of(all.job.goals[pair]);
    const auto walk = [&](const auto& take) {
      Random random = stream.of(all.job.pairs.key(pair));
      for (Index node = start; node != group.size - 1;) {
        const Index taken = at_random ? group.draw(node, random) : node;
        take(group.arcs[taken]);
        node = group.heads[taken];
      }
    };
    const bool known = at_random && !all.job.graph.weighted;
    Index hops = known ? group.hops[start] : 0;
    if (!known) walk([&](Index /*arc*/) { ++hops; });
    if (Index* arcs = sink.open(pair, hops); arcs != nullptr) walk([&](Index arc) { *arcs++ = arc; });
  });
}

// Beside a tight arc, under `split`, where arcs point back to the source.
struct Backflow {
  FixedPoint amount;  // these two of the tail
  double share;
  Index first_in;  // the arcs into the tail, in order
  Index next_in;
};

__device__ void chain_arcs_by_head(const TightGroup& group, Backflow* flows) {
  for (Index place = lane_index(); place < group.size; place += kWarp) flows[place] = {0, 0, kNone, kNone};
  __syncwarp();
  for (Index chunk = (group.size - 1) / kWarp * kWarp; chunk >= 0; chunk -= kWarp) {
    const Index place = chunk + lane_index();
    const Index head = place < group.size ? group.heads[place] : kNone;
    const unsigned peers = __match_any_sync(kAllLanes, head);
    const unsigned later = peers >> lane_index() >> 1;
    if (head != kNone) flows[place].next_in = later != 0 ? place + 1 + lowest_lane(later) : flows[head].first_in;
    __syncwarp();
    if (head != kNone && lanes_before(peers) == 0) flows[head].first_in = place;
    __syncwarp();
  }
}

__device__ void carry_back(const SourceJob& job, const TightGroup& group, Backflow* flows, Index node) {
  const double count = group.counts[node];
  double onward = 0;
  for (Index in = flows[node].first_in; in != kNone; in = flows[in].next_in) {
    onward += flows[in].share;
    const FixedPoint load = to_fixed_point(count * flows[in].share);
    if (load != 0) atomic_add(job.arc_loads[group.arcs[in]], load);
  }
  const double passing = count * onward;
  const FixedPoint amount = flows[node].amount;
  const double share = (static_cast<double>(amount) + passing) / count;
  for (Index place = node; place < group.size && group.leaves(place, node); ++place) flows[place].share = share;
  job.note_on_a_path(group.tails[node], group.root, flows[node].first_in != kNone, to_fixed_point(passing), amount);
}

// Shares are rounded by source, so its pairs are served or deferred together.
__global__ void __launch_bounds__(kWarp)
    load_tight_arcs(const __grid_constant__ TightArcs all, const __grid_constant__ SourceJob job, Backflow* all_flows) {
  const TightGroup group(all, static_cast<Index>(blockIdx.x));
  bool pending = false;
  bool reached = false;
  group.each_pair([&](Index pair) {
    pending |= job.hops[pair] == kPending;
    reached |= job.hops[pair] == kMet;
  });
  const Index rounds = lanes_where(pending) != 0 ? kNone : group.count_paths();
  if (rounds == kNone) {
    group.each_pair([&](Index pair) { job.hops[pair] = kPending; });
    if (lane_index() == 0) atomicAdd(&job.tally->deferred, group.members());
    return;
  }
  if (lanes_where(reached) == 0) return;
  Backflow* flows = all_flows + group.first;
  chain_arcs_by_head(group, flows);
  for (Index place = lane_index(); place < group.size - 1; place += kWarp) {
    group.arcs[place] = opposite_arc(job.graph.in, job.graph.out, group.tails[place], group.arcs[place]);
  }
  group.each_pair([&](Index pair) {
    if (job.hops[pair] == kNone) return;
    const Index node = group.place_of(job.list.destinations[pair]);
    job.hops[pair] = group.hops[node];
    atomic_add(flows[node].amount, job.list.amount(pair));
    if (job.endpoints) atomic_add(job.node_loads[group.root], job.list.amount(pair));
  });
  for (Index round = rounds; round >= 0; --round) {
    __syncwarp();
    for (Index node = lane_index(); node < group.size; node += kWarp) {
      if (group.rounds[node] == round) carry_back(job, group, flows, node);
    }
  }
}

// The trails of the search by hops keep two bits beside a node.
bool meets_by_hops(const SearchGraph& graph) {
  return goes_by_plain_hops(graph) && graph.limit == kNoLimit && graph.out.nodes() < 1 << 29;
}

// Searches, and holds the arcs that are found.
class TightArcSearch {
 public:
  TightArcSearch(CudaDevice& gpu, MeetJob job, double& keys_a_group)
      : keys_(gpu), spare_(gpu), made_(gpu), columns_(gpu), tails_(gpu) {
    job.arc_bits = bits_for(Offset{job.graph.out.arcs()} + 1);
    const Offset padding = Offset{gpu.multiprocessors()} * 2048;
    Offset made =
        room_at_hand(gpu, static_cast<Offset>(keys_a_group * job.groups.count) + padding, sizeof(std::uint64_t));
    do {
      job.keys = keys_.reset(with_headroom(made));
      job.keys_made = made_.reset(1, 0).data();
      (meets_by_hops(job.graph) ? list_tight_arcs_by_hops : list_tight_arcs_by_dijkstra)(gpu, job);
      made = fetch(gpu, made_.view(), 0);
    } while (made > keys_.size());
    keys_a_group = static_cast<double>(made) / job.groups.count;

    const Span<std::uint64_t> sorted =
        gpu.sort_keys(keys_.resize(made), spare_.reset(made), 0, job.arc_bits + bits_for(Offset{job.groups.count} + 1));
    if (sorted.data() == keys_.data()) keys_.swap(spare_);
    gpu.drop_repeats(sorted, keys_.data(), made_.data());
    spare_.release();
    job.keys = keys_.span();
    const Adjacency out = job.graph.out;
    tabulate(gpu, tails_.reset(made > out.arcs() ? out.arcs() : 0), TailOf{out.offsets});
    view = {job, columns_.reset(made * ArcColumns::kDoublesAnArc).data(), tails_.view()};
    grid = {job.groups.count, kWarp};
  }

  TightArcs view;
  Grid grid;

 private:
  Buffer<std::uint64_t> keys_;
  Buffer<std::uint64_t> spare_;
  Buffer<Offset> made_;
  Buffer<double> columns_;
  Buffer<Index> tails_;
};

}  // namespace

double fewest_seconds_to_meet(const CudaDevice& gpu, const SearchGraph& graph, const Groups& groups) {
  // Under Dijkstra one warp takes all goals of a root in turn, and waits for memory at every node.
  constexpr double kFewestSecondsAGoal = 50e-6;
  const Offset warps = std::clamp<Offset>(groups.count, 1, 64 * gpu.multiprocessors());
  return meets_by_hops(graph) ? 0 : kFewestSecondsAGoal * groups.members / static_cast<double>(warps);
}

void trace_tight_arcs(CudaDevice& gpu, const PathJob& job, const SearchOptions& options, double& keys_a_group) {
  const TightArcSearch search(
      gpu, {job.graph, job.pairs, job.pairs.sources, job.groups, job.sink.hops, job.sink.distances}, keys_a_group);
  launch(gpu, walk_tight_arcs, search.grid, search.view, job.sink, options.ties == Ties::random, options.random);
}

void split_over_tight_arcs(CudaDevice& gpu, const SourceJob& job, double& keys_a_group) {
  const TightArcSearch search(
      gpu, {job.graph.reversed(), job.list, job.list.destinations, job.groups, job.hops, job.distances}, keys_a_group);
  Buffer<Backflow> flows(gpu, search.view.job.keys.size());
  launch(gpu, load_tight_arcs, search.grid, search.view, job, flows.data());
}

}  // namespace simrun::cuda
