#include "kernels/cpu/flood.hpp"

namespace simrun {
namespace {

template <class T>
T* with_room(std::vector<T>& values, Offset room) {
  if (std::ssize(values) < room) values.resize(2 * room);
  return values.data();
}

}  // namespace

// About the nearest quarter of the pile.
std::uint64_t Flood::choose_limit() const {
  constexpr Offset kSamples = 8;
  std::uint64_t least = UINT64_MAX;
  std::uint64_t second = UINT64_MAX;
  for (Offset sample = 0; sample < kSamples; ++sample) {
    const std::uint64_t distance = pile_[pile_size_ * sample / kSamples].distance;
    second = std::min(second, std::max(least, distance));
    least = std::min(least, distance);
  }
  return second;
}

// Also drops what is out of date or closed. Returns the least distance that was piled: all below it are final.
std::uint64_t Flood::take_nearest() {
  const std::uint64_t limit = choose_limit();
  const std::uint64_t* distances = unsigned_distances();
  const Span<const std::uint8_t> through = through_;
  Piled* taken = with_room(taken_, pile_size_);
  Piled* kept = pile_.data();
  std::uint64_t least = UINT64_MAX;
  for (const Piled entry : Span<Piled>(pile_.data(), pile_size_)) {
    const Offset open = through.empty() ? 1 : Offset{through[entry.node] != 0} | Offset{entry.distance == 0};
    const Offset current = open & Offset{distances[entry.node] == entry.distance};
    const Offset near = entry.distance <= limit ? 1 : 0;
    least = std::min(least, entry.distance);
    *taken = *kept = entry;
    taken += current & near;
    kept += current & (near ^ 1);
  }
  taken_size_ = taken - taken_.data();
  pile_size_ = kept - pile_.data();
  return least;
}

void Flood::list_arcs() {
  constexpr Index kAtOnce = 4;  // as many as most nodes of a road network have
  const Adjacency arcs = arcs_;
  Offset size = 0;
  for (Index place = 0; place < taken_size_; ++place) {
    const Index first = arcs.offsets[taken_[place].node];
    const Index degree = arcs.degree(taken_[place].node);
    Step* listed = with_room(listed_, size + degree + kAtOnce) + size;
    Index done = 0;
    do {
#pragma GCC unroll 4
      for (Index i = 0; i < kAtOnce; ++i) listed[done + i] = {place, first + done + i};
    } while ((done += kAtOnce) < degree);
    size += degree;
  }
  listed_size_ = size;
}

void Flood::relax_arcs() {
  const Adjacency arcs = arcs_;
  std::uint64_t* distances = unsigned_distances();
  const Piled* taken = taken_.data();
  Step* const listed = listed_.data();
  Piled* const piled = with_room(pile_, pile_size_ + listed_size_ + 1) + pile_size_;
  Step* tied = with_room(tied_, listed_size_ + 1);
  Index* order = order_.data() + reached_;
  Offset improved = 0;
  for (const Step step : Span<Step>(listed, listed_size_)) {
    const Index next = arcs.targets[step.arc];
    const std::uint64_t known = distances[next];
    const std::uint64_t farther = taken[step.node].distance + arcs.lengths[step.arc];
    distances[next] = std::min(known, farther);
    piled[improved] = {farther, next};
    *tied = listed[improved] = {taken[step.node].node, step.arc};
    *order = next;
    improved += farther < known ? 1 : 0;
    tied += farther == known ? 1 : 0;
    order += known >> 63;
  }
  for (Offset i = 0; i < improved; ++i) parents_.data()[piled[i].node] = listed[i];
  ties_.insert(ties_.end(), tied_.data(), tied);
  reached_ = static_cast<Index>(order - order_.data());
  pile_size_ += improved;
}

void Flood::forget_from(std::uint64_t distance) {
  std::uint64_t* distances = unsigned_distances();
  Index* kept = order_.data();
  for (const Index node : order()) {
    const bool is_final = distances[node] < distance;
    *kept = node;
    kept += is_final ? 1 : 0;
    distances[node] = is_final ? distances[node] : UINT64_MAX;
  }
  reached_ = static_cast<Index>(kept - order_.data());
}

void Flood::spread(Index root, Span<const Index> goals) {
  Offset work_left = given_up_ ? -1 : 12 * (Offset{arcs_.nodes()} + arcs_.arcs());
  restart(root);
  reached_ = 1;
  ties_.clear();
  *with_room(pile_, pile_size_ = 1) = {0, root};
  const Index* goal = goals.begin();
  while (pile_size_ > 0 && work_left >= 0) {
    work_left -= pile_size_;
    const std::uint64_t final_below = take_nearest();
    while (goal != goals.end() && unsigned_distances()[*goal] < final_below) ++goal;
    if (goal == goals.end() && !goals.empty()) {
      forget_from(final_below);
      return;
    }
    list_arcs();
    relax_arcs();
    work_left -= 4 * listed_size_;
  }
  given_up_ = pile_size_ > 0;
  if (given_up_) Wave::spread(root, goals);
}

}  // namespace simrun
