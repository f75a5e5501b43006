#include "sim/engine/few_removals.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/algorithms.hpp"
#include "sim/engine/device_lists.hpp"

namespace simrun {
namespace {

constexpr Index kMostGaps = 32;  // each costs a call for every array

using Gaps = std::vector<Index>;  // ascending

// Empty where there are too many.
Gaps find_flags(Device& device, Span<const std::uint8_t> flags) {
  Buffer<Index> found_buffer(device);
  const Span<Index> found = found_buffer.reset(1 + kMostGaps, 0);  // their number comes first
  for_each(device, ceil_div(flags.size(), 8), [=] SIMRUN_HD(Offset word) {
    const Offset last = Min{}(8 * word + 8, flags.size());
    if (last % 8 == 0 && reinterpret_cast<const std::uint64_t*>(flags.data())[word] == 0) return;
    for (Offset i = 8 * word; i < last; ++i) {
      if (flags[i] == 0 || atomic_read(found[0]) > kMostGaps) continue;
      if (const Index place = atomic_add(found[0], 1); place < kMostGaps) found[1 + place] = static_cast<Index>(i);
    }
  });
  const std::vector<Index> listed = to_host(found_buffer);
  Gaps gaps(listed.begin() + 1, listed.begin() + 1 + (listed[0] > kMostGaps ? 0 : listed[0]));
  std::ranges::sort(gaps);
  return gaps;
}

Gaps arcs_of_edges(const DeviceGraph& graph, const Gaps& edges) {
  const Buffer<Index> places(graph.device, edges);
  Buffer<Index> arcs(graph.device, places.size() * (graph.directed ? 1 : 2));
  gather_elements(graph.device, graph.forward_arcs.data(), places.view(), sizeof(Index), 0, arcs.data());
  if (!graph.directed) {
    gather_elements(graph.device, graph.backward_arcs.data(), places.view(), sizeof(Index), 0,
                    arcs.data() + places.size());
  }
  Gaps gaps = to_host(arcs);
  std::ranges::sort(gaps);
  return gaps;
}

// The CPU moves the values in place, which halves the traffic. A GPU's copies may not overlap.
template <class T>
void close_gaps(Buffer<T>& values, const Gaps& gaps) {
  if (values.empty()) return;
  Device& device = values.device();
  const bool in_place = device.kind() == DeviceKind::cpu;
  const Offset count = std::ssize(gaps);
  Buffer<T> other(device, in_place ? 0 : values.size() - count);
  for (Offset run = in_place ? 1 : 0; run <= count; ++run) {
    const Offset first = run == 0 ? 0 : gaps[run - 1] + 1;
    const Span<T> kept = values.span().slice(first, run == count ? values.size() : gaps[run]);
    in_place ? void(std::memmove(kept.data() - run, kept.data(), kept.bytes()))
             : device.copy(other.data() + first - run, kept.data(), kept.bytes());
  }
  in_place ? void(values.resize(values.size() - count)) : values.swap(other);
}

struct LowerByGapsBelow {
  static constexpr int kBlockBits = 12;
  Index* numbers;
  const Index* gaps;         // ascending, and then INT32_MAX
  const Index* below_block;  // how many of them lie below each block of numbers

  SIMRUN_HD void operator()(Offset i) const {
    Index below = below_block[numbers[i] >> kBlockBits];
    while (gaps[below] < numbers[i]) ++below;
    numbers[i] -= below;
  }
};

// The numbers are at most `highest`.
void renumber_past_gaps(Buffer<Index>& numbers, Gaps gaps, Index highest) {
  std::vector<Index> below_block;
  for (Offset first = 0; first <= highest; first += 1 << LowerByGapsBelow::kBlockBits) {
    below_block.push_back(static_cast<Index>(std::ranges::lower_bound(gaps, first) - gaps.begin()));
  }
  gaps.push_back(INT32_MAX);
  const Buffer<Index> gap_buffer(numbers.device(), gaps), block_buffer(numbers.device(), below_block);
  for_each(numbers.device(), numbers.size(), LowerByGapsBelow{numbers.data(), gap_buffer.data(), block_buffer.data()});
}

void list_former_places(Buffer<Index>& places, Index count, const Gaps& gaps) {
  tabulate(places.device(), places.reset(count), CountFrom<Index>{0});
  close_gaps(places, gaps);
}

}  // namespace

bool remove_few_edges(DeviceGraph& graph, Span<const std::uint8_t> flags, FormerPlaces& former) {
  const Gaps edges = find_flags(graph.device, flags);
  if (edges.empty()) return false;
  const Gaps arcs = arcs_of_edges(graph, edges);
  const Index edge_count = graph.edges(), arc_count = graph.arcs();
  if (former.wanted_of_edges) list_former_places(former.edges, edge_count, edges);
  if (former.wanted_of_arcs) list_former_places(former.arcs, arc_count, arcs);

  renumber_past_gaps(graph.offsets, arcs, arc_count);
  for (Buffer<Index>* by_arc : {&graph.tails, &graph.heads, &graph.arc_edges}) close_gaps(*by_arc, arcs);
  renumber_past_gaps(graph.arc_edges, edges, edge_count);
  close_gaps(graph.arc_weights, arcs);
  for (Buffer<Index>* by_edge : {&graph.forward_arcs, &graph.backward_arcs}) {
    close_gaps(*by_edge, edges);
    renumber_past_gaps(*by_edge, arcs, arc_count);
  }
  close_gaps(graph.edge_ids, edges);
  close_gaps(graph.weights, edges);
  close_gaps(graph.backward_weights, edges);
  return true;
}

}  // namespace simrun
