#include "kernels/cpu/wave.hpp"

#include <algorithm>

namespace simrun {

void Wave<Index>::spread(Index root, Span<const Index> goals) {
  restart(root);
  const Index* offsets = arcs_.offsets.data();
  const Index* targets = arcs_.targets.data();
  Index* distances = distances_.data();
  Index* order = order_.data();
  Index* first_arcs = first_arcs_.data();
  const Index* goal = goals.begin();
  Index head = 0;
  Index tail = 1;
  for (Index level = 1; head < tail; ++level) {
    while (goal != goals.end() && distances[*goal] >= 0) ++goal;
    if (goal == goals.end() && !goals.empty()) break;
    for (const Index level_end = tail; head < level_end; ++head) {
      const Index node = order[head];
      if (!passes(node)) continue;
      // Without a branch, since whether a neighbour is new cannot be predicted.
      for (Index arc = offsets[node], last = offsets[node + 1]; arc < last; ++arc) {
        const Index next = targets[arc];
        const Index known = distances[next];
        order[tail] = next;
        first_arcs[tail] = arc;
        tail += known < 0 ? 1 : 0;
        distances[next] = known < 0 ? level : known;
      }
    }
  }
  reached_ = tail;
}

void Wave<std::int64_t>::spread(Index root, Span<const Index> goals) {
  restart(root);
  std::int64_t* distances = distances_.data();
  Index* order = order_.data();
  const Index* goal = goals.begin();
  reached_ = 0;
  heap_.assign(1, {0, order[0]});
  while (!heap_.empty()) {
    const auto [distance, node] = heap_.front();
    while (goal != goals.end() && distances[*goal] >= 0 && distances[*goal] < distance) ++goal;
    if (goal == goals.end() && !goals.empty()) break;
    std::pop_heap(heap_.begin(), heap_.end());
    heap_.pop_back();
    if (distance != distances[node]) continue;
    order[reached_++] = node;
    if (!passes(node)) continue;
    for (Index arc = arcs_.offsets[node]; arc < arcs_.offsets[node + 1]; ++arc) {
      const Index next = arcs_.targets[arc];
      const std::int64_t farther = distance + length(arcs_, arc);
      if (distances[next] >= 0 && distances[next] <= farther) continue;
      distances[next] = farther;
      heap_.push_back({farther, next});
      std::push_heap(heap_.begin(), heap_.end());
    }
  }
  for (const Waiting& waiting : heap_) {
    if (waiting.distance == distances[waiting.node]) distances[waiting.node] = kNone;
  }
}

}  // namespace simrun
