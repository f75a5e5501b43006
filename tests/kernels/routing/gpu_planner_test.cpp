// The GPU's planner, on a made-up clock.
#include <gtest/gtest.h>

#include <map>

#include "kernels/cuda/planner.hpp"

namespace simrun::cuda {
namespace {

class GpuPlanner : public testing::Test {
 protected:
  Method choose(const ProblemShape& shape) {
    return planner_.choose(shape, candidates_, [&](Method method, Offset searches) {
      ++trials_[method];
      const double share = std::min(1.0, static_cast<double>(searches) / static_cast<double>(shape.searches));
      return Trial{seconds_[method] * share, share, method == Method::meet ? left_by_meet_ : 0};
    });
  }

  static constexpr ProblemShape kLarge{100000, 800000, 100000, 800000};
  Planner planner_;
  std::vector<Candidate> candidates_{{Method::meet, 500}, {Method::bits, 1000}, {Method::block, 100}};
  std::map<Method, double> seconds_{{Method::meet, 0.1}, {Method::bits, 0.5}, {Method::block, 2}};
  double left_by_meet_ = 0;
  std::map<Method, int> trials_;
};

TEST_F(GpuPlanner, TakesTheCompleteMethodForTrivialWorkWithoutATrial) {
  EXPECT_EQ(choose({100, 400, 100, 800}), Method::block);
  EXPECT_TRUE(trials_.empty());
}

TEST_F(GpuPlanner, ChargesAMethodForWhatItHandsOn) {
  left_by_meet_ = 0.3;
  EXPECT_EQ(choose(kLarge), Method::bits);
}

TEST_F(GpuPlanner, SkipsAMethodThatCannotWin) {
  candidates_[1].fewest_seconds = candidates_[2].fewest_seconds = 0.2;
  EXPECT_EQ(choose(kLarge), Method::meet);
  EXPECT_EQ(trials_.size(), 1U);
}

TEST_F(GpuPlanner, TriesTheMostPromisingMethodFirstAndNoLongerThanNeeded) {
  seconds_[Method::block] = 0.05;
  candidates_[0].fewest_seconds = candidates_[1].fewest_seconds = 0.08;
  EXPECT_EQ(choose(kLarge), Method::block);
  EXPECT_EQ(trials_, (std::map<Method, int>{{Method::block, 1}}));
}

TEST_F(GpuPlanner, KeepsItsChoiceUntilTheShapeChangesTwofold) {
  EXPECT_EQ(choose(kLarge), Method::meet);
  seconds_[Method::bits] = 0.01;
  EXPECT_EQ(choose({100000, 800000, 100000, 1500000}), Method::meet);
  EXPECT_EQ(choose({100000, 800000, 100000, 1700000}), Method::bits);
}

TEST_F(GpuPlanner, PlansAgainSoonerWhenStepsSlowDown) {
  const auto steps_until_it_plans = [&](double later_seconds) {
    planner_ = Planner();
    choose(kLarge);
    planner_.observe(0.01);
    int steps = 0;
    for (trials_.clear(); trials_.empty(); ++steps) {
      planner_.observe(later_seconds);
      choose(kLarge);
    }
    return steps;
  };
  EXPECT_GT(steps_until_it_plans(0.014), 5 * steps_until_it_plans(0.016));
}

}  // namespace
}  // namespace simrun::cuda
