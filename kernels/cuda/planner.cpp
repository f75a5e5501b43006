#include "kernels/cuda/planner.hpp"

#include <algorithm>
#include <limits>

#include "kernels/routing/methods.hpp"

namespace simrun::cuda {
namespace {

// Below this many arc visits, launches cost more than any search, and a trial more than it could save.
constexpr double kTrivialWork = 1e7;
// Fewer searches than this leave most of a GPU idle, and take no less time.
constexpr Offset kSearchesAtOnce = 256;
// A trial this long outweighs its launches.
constexpr double kTellingSeconds = 2e-3;
// A first run also loads kernels and allocates; only beyond this is that lost in the rest.
constexpr double kColdSeconds = 0.1;
// Searching time between plans, in multiples of what planning cost.
constexpr double kRoutinePatience = 50;
constexpr double kDriftPatience = 5;

}  // namespace

Method Planner::choose(const ProblemShape& shape, const std::vector<Candidate>& candidates, const Run& run) {
  const Candidate& complete = candidates.back();
  const auto searches = static_cast<double>(std::max(shape.searches, kSearchesAtOnce));
  if (searches * static_cast<double>(shape.nodes + shape.arcs) < kTrivialWork) return complete.method;
  const bool offered = std::ranges::any_of(candidates, [&](const Candidate& one) { return one.method == chosen_; });
  if (offered && still_holds(shape)) return chosen_;

  *this = Planner();
  shape_ = shape;
  double complete_seconds = -1;
  const auto time_complete = [&](double winning_seconds = 0) {
    if (complete_seconds < 0) complete_seconds = extrapolate(complete, run, winning_seconds).seconds;
    return complete_seconds;
  };
  double best = std::numeric_limits<double>::infinity();
  std::vector<Candidate> by_promise = candidates;
  std::ranges::stable_sort(by_promise, {}, &Candidate::fewest_seconds);
  for (const Candidate& candidate : by_promise) {
    if (candidate.fewest_seconds >= best) break;
    const double rival = &candidate == &by_promise.back() ? best : std::min(best, (&candidate + 1)->fewest_seconds);
    const Trial whole =
        candidate.method == complete.method ? Trial{time_complete(rival)} : extrapolate(candidate, run, 0);
    const double seconds = whole.seconds + (whole.left_over > 0 ? whole.left_over * time_complete() : 0);
    if (seconds < best) {
      best = seconds;
      chosen_ = candidate.method;
    }
  }
  return chosen_;
}

void Planner::observe(double seconds) {
  seconds_since_ += seconds;
  latest_ = seconds;
  fastest_ = fastest_ == 0 ? seconds : std::min(fastest_, seconds);
}

bool Planner::still_holds(const ProblemShape& shape) const {
  const bool similar = within_twofold(shape.nodes, shape_.nodes) && within_twofold(shape.arcs, shape_.arcs) &&
                       within_twofold(shape.searches, shape_.searches) && within_twofold(shape.pairs, shape_.pairs);
  const double patience = latest_ > 1.5 * fastest_ ? kDriftPatience : kRoutinePatience;
  return similar && seconds_since_ <= patience * trial_seconds_;
}

Trial Planner::extrapolate(const Candidate& candidate, const Run& run, double winning_seconds) {
  for (Offset searches = candidate.fewest_searches;; searches *= 4) {
    Trial trial = run(candidate.method, searches);
    trial_seconds_ += trial.seconds;
    if (trial.seconds < winning_seconds * trial.share) return {trial.seconds / trial.share, 1, trial.left_over};
    const auto telling = [&] { return trial.seconds >= kTellingSeconds || searches >= shape_.searches; };
    // The fastest of a few runs is the one least disturbed.
    const int repeats = trial.seconds < 2 * kTellingSeconds                                     ? 2
                        : trial.seconds < kColdSeconds || searches == candidate.fewest_searches ? 1
                                                                                                : 0;
    for (int repeat = 0; repeat < repeats && telling(); ++repeat) {
      const double seconds = run(candidate.method, searches).seconds;
      trial_seconds_ += seconds;
      trial.seconds = std::min(trial.seconds, seconds);
    }
    if (telling() && trial.share > 0) return {trial.seconds / trial.share, 1, trial.left_over};
  }
}

}  // namespace simrun::cuda
