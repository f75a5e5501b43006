// Chooses a method by timing each on a sample of the very searches to be made. Methods give the same
// results, so the choice may depend on the clock. It is made again, at a bounded share of the running
// time, as the graph and the pairs drift.
#pragma once

#include <functional>
#include <vector>

#include "kernels/portable.hpp"
#include "kernels/routing/options.hpp"

namespace simrun::cuda {

struct ProblemShape {
  Offset nodes = 0;
  Offset arcs = 0;
  Offset searches = 0;
  Offset pairs = 0;
};

struct Trial {
  double seconds = 0;
  double share = 1;      // of all the work, that the sample held
  double left_over = 0;  // of its searches, that the method handed on to the one that can do everything
};

struct Candidate {
  Method method = Method::automatic;
  Offset fewest_searches = 1;  // a smaller sample would leave the GPU partly idle
  double fewest_seconds = 0;   // it cannot finish sooner, so is not tried where another does
};

class Planner {
 public:
  // Makes about `searches` of the searches.
  using Run = std::function<Trial(Method, Offset searches)>;

  // The last candidate is the one that can do everything.
  Method choose(const ProblemShape& shape, const std::vector<Candidate>& candidates, const Run& run);
  // How long the chosen method then took.
  void observe(double seconds);

 private:
  bool still_holds(const ProblemShape& shape) const;
  // Closer trials only lower an estimate, so they end once it is below `winning_seconds`.
  Trial extrapolate(const Candidate& candidate, const Run& run, double winning_seconds);

  Method chosen_ = Method::automatic;
  ProblemShape shape_;
  double trial_seconds_ = 0;
  double seconds_since_ = 0;
  double fastest_ = 0;
  double latest_ = 0;
};

}  // namespace simrun::cuda
