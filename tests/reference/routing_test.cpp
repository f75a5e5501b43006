// The reference on cases small enough to work out on paper.
#include "tests/reference/routing.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace simrun::reference {
namespace {

using Ints = std::vector<int>;
using Doubles = std::vector<double>;
using IntLists = std::vector<Ints>;

// 0 - 1 - 4 - 5 and 0 - 2 - 3 - 5: read from 0 the first is lower, read from 5 the second.
Network hexagon() {
  Network network(6);
  for (const auto& [from, to] : {std::pair{0, 1}, {1, 4}, {4, 5}, {0, 2}, {2, 3}, {3, 5}}) network.add_edge(from, to);
  return network;
}

TEST(Reference, LowestIsReadFromTheSource) {
  const Outcome outcome = route(hexagon(), {{0, 5, 2}, {5, 0, 3}}, {});
  EXPECT_EQ(outcome.paths, (IntLists{{0, 1, 4, 5}, {5, 3, 2, 0}}));
  EXPECT_EQ(outcome.path_arcs, (IntLists{{0, 3, 9, -1}, {10, 6, 4, -1}}));
  EXPECT_EQ(outcome.node_loads, (Doubles{0, 2, 3, 3, 2, 0}));
  EXPECT_EQ(outcome.arc_loads, (Doubles{2, 0, 0, 2, 3, 0, 3, 0, 0, 2, 3, 0}));
  EXPECT_EQ(outcome.participation, (IntLists{{}, {0}, {5}, {5}, {0}, {}}));
  EXPECT_EQ(outcome.max_load, 3);
}

TEST(Reference, SplitCountsEachParallelArcAsAPath) {
  Network network = hexagon();
  network.add_edge(0, 1);
  const Outcome outcome = route(network, {{0, 5, 3}}, {Ties::split, true, {}});
  EXPECT_EQ(outcome.node_loads, (Doubles{3, 2, 1, 1, 2, 3}));
  EXPECT_EQ(outcome.arc_loads, (Doubles{1, 1, 1, 0, 0, 2, 0, 1, 0, 1, 0, 2, 0, 0}));
  EXPECT_EQ(outcome.participation, IntLists(6, {0}));
}

TEST(Reference, ClosedNodesAreEndsOnly) {
  Network network = hexagon();
  network.closed = {false, true, true, false, false, false};
  const Outcome outcome = route(network, {{0, 5}, {1, 2}, {2, 4, 3}, {1, 1}}, {});
  EXPECT_EQ(outcome.paths, (IntLists{{}, {1, 0, 2}, {2, 3, 5, 4}, {1}}));
  EXPECT_EQ(outcome.hops, (Ints{-1, 2, 3, 0}));
  EXPECT_EQ(outcome.unreachable, 1);
  EXPECT_DOUBLE_EQ(outcome.mean_hops, (2 + 3 * 3) / 5.0);
  EXPECT_DOUBLE_EQ(outcome.efficiency, (1 / 2.0 + 1 / 3.0) / 4);
}

TEST(Reference, DecimalWeightsTie) {
  Network network(3, true);
  network.weighted = true;
  network.add_edge(0, 1, 0.1);
  network.add_edge(1, 2, 0.2);
  network.add_edge(0, 2, 0.3);
  EXPECT_EQ(route(network, {{0, 2}}, {}).paths, (IntLists{{0, 1, 2}}));
  const Outcome outcome = route(network, {{0, 2}, {2, 0}}, {Ties::split, false, {}});
  EXPECT_EQ(outcome.arc_loads, (Doubles{0.5, 0.5, 0.5}));
  EXPECT_EQ(outcome.hops, (Ints{1, -1}));
  EXPECT_EQ(outcome.costs, (Doubles{0.3, INFINITY}));
}

TEST(Reference, RandomFollowsEachPairsFirstDraw) {
  const RandomStream random(1, 0, "ties");
  const Outcome outcome = route(hexagon(), std::vector<Pair>(20, {0, 5}), {Ties::random, false, random});
  for (int pair = 0; pair < 20; ++pair) EXPECT_EQ(outcome.paths[pair][1], random.of(pair).uniform() < 0.5 ? 1 : 2);
}

}  // namespace
}  // namespace simrun::reference
