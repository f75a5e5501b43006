#include <gmock/gmock.h>

#include <algorithm>

#include "tests/sim/graph/loading.hpp"
#include "tests/sim/refusal.hpp"

namespace simrun {
namespace {

using test::edges_of;
using testing::HasSubstr;

InputGraph generated(const std::string& generator, const std::string& overrides = "") {
  Value value;
  apply_override(value, "graph.generator={type: " + generator + "}");
  if (!overrides.empty()) apply_override(value, overrides);
  const Config config = parse_config(value);
  return load_graph(config.graph, config.seed, {.memory_limit = config.memory_limit});
}

std::vector<int> degrees_of(const InputGraph& graph) {
  std::vector<int> degrees(graph.node_count());
  for (std::size_t node = 0; node < degrees.size(); ++node)
    degrees[node] = graph.offsets[node + 1] - graph.offsets[node];
  return degrees;
}

TEST(Generators, FixedShapes) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"ring, nodes: 4", "0-1 0-3 1-2 2-3", "0>1 1>2 2>3 3>0"},
      {"ring, nodes: 2", "0-1", "0>1 1>0"},
      {"ring, nodes: 1", "0", "0"},
      {"path, nodes: 3", "0-1 1-2", "0>1 1>2"},
      {"star, nodes: 3", "0-1 0-2", "0>1 0>2"},
      {"complete, nodes: 3", "0-1 0-2 1-2", "0>1 0>2 1>0 1>2 2>0 2>1"},
      {"grid, width: 3, height: 2", "0-1 0-3 1-2 1-4 2-5 3-4 4-5", "0>1 0>3 1>2 1>4 2>5 3>4 4>5"},
      {"watts_strogatz, nodes: 4, degree: 2, p: 0", "0-1 0-3 1-2 2-3", "0>1 1>2 2>3 3>0"}};
  for (const auto& [generator, undirected, directed] : cases) {
    EXPECT_EQ(edges_of(generated(generator)), undirected);
    EXPECT_EQ(edges_of(generated(generator, "graph.directed=true")), directed);
  }
}

TEST(Generators, GiveExactlyTheirEdgesWithNoLoopOrRepeat) {
  const std::pair<const char*, int> cases[] = {{"complete, nodes: 10", 45},
                                               {"barabasi_albert, nodes: 500, m: 4", 4 * 496},
                                               {"barabasi_albert, nodes: 9, m: 7", 14},
                                               {"erdos_renyi, nodes: 500, mean_degree: 6.5", 1625},
                                               {"erdos_renyi, nodes: 20, mean_degree: 17", 170},
                                               {"erdos_renyi, nodes: 20, mean_degree: 19", 190},
                                               {"erdos_renyi, nodes: 1, mean_degree: 0", 0},
                                               {"watts_strogatz, nodes: 500, degree: 8, p: 0.3", 2000},
                                               {"watts_strogatz, nodes: 8, degree: 6, p: 1", 24},
                                               {"watts_strogatz, nodes: 7, degree: 6, p: 1", 21}};
  for (const auto& [generator, edges] : cases) {
    const InputGraph graph = generated(generator);
    EXPECT_EQ(std::tuple(graph.edge_count, graph.loops_dropped, graph.parallels_merged), std::tuple(edges, 0, 0))
        << generator;
  }
}

TEST(Generators, FollowTheirOwnSeedOrElseTheRuns) {
  for (const std::string generator : {"barabasi_albert, nodes: 50, m: 2", "erdos_renyi, nodes: 50, mean_degree: 4",
                                      "watts_strogatz, nodes: 50, degree: 4, p: 0.5"}) {
    EXPECT_NE(edges_of(generated(generator, "seed=1")), edges_of(generated(generator, "seed=2")));
    EXPECT_EQ(edges_of(generated(generator + ", seed: 2", "seed=1")), edges_of(generated(generator, "seed=2")));
  }
}

// Stored runs name only the seed, so these graphs may never change.
TEST(Generators, KeepTheirDrawsAcrossVersions) {
  EXPECT_EQ(edges_of(generated("barabasi_albert, nodes: 7, m: 2")), "0-1 0-2 0-3 0-4 0-5 1-4 1-6 2-3 3-6 4-5");
  EXPECT_EQ(edges_of(generated("erdos_renyi, nodes: 7, mean_degree: 2")), "0-1 0-3 0-4 1-2 2-3 3-5 4-5 6");
  EXPECT_EQ(edges_of(generated("watts_strogatz, nodes: 7, degree: 2, p: 0.5")), "0-3 1-2 1-5 2-3 3-4 3-6 4-6");
}

TEST(Generators, HaveTheDegreesOfTheirModels) {
  constexpr double kNodes = 40000;
  const auto share_with = [&](const std::vector<int>& degrees, int degree) {
    return static_cast<double>(std::ranges::count(degrees, degree)) / kNodes;
  };
  // Preferential attachment: P(k) = 2m(m + 1) / (k(k + 1)(k + 2)).
  const std::vector<int> scale_free = degrees_of(generated("barabasi_albert, nodes: 40000, m: 3"));
  for (const int k : {3, 4, 8}) EXPECT_NEAR(share_with(scale_free, k), 24.0 / (k * (k + 1) * (k + 2)), 0.01);
  // Poisson with mean 2.
  const std::vector<int> random = degrees_of(generated("erdos_renyi, nodes: 40000, mean_degree: 2"));
  EXPECT_NEAR(share_with(random, 0), 0.1353, 0.01);
  EXPECT_NEAR(share_with(random, 2), 0.2707, 0.01);
  // A node of a ring loses its one incoming edge with probability p, and gains none with probability exp(-p).
  EXPECT_NEAR(share_with(degrees_of(generated("watts_strogatz, nodes: 40000, degree: 2, p: 0.2")), 1), 0.2 * 0.8187,
              0.01);
}

TEST(Generators, RefuseWhatCannotFit) {
  EXPECT_THAT(test::refusal_of([] { generated("complete, nodes: 2e9"); }), HasSubstr("past the limit"));
  EXPECT_THAT(test::refusal_of([] { generated("ring, nodes: 1e9", "memory_limit=1GiB"); }),
              HasSubstr("graph.generator: 1000000000 nodes"));
}

TEST(MakeGraph, BuildsFromEdgesInMemory) {
  EXPECT_EQ(edges_of(make_graph(4, {{2, 0}, {0, 2}, {1, 1}}, false, {3, 2, 1})), "0-2=2 1 3");
  EXPECT_THAT(make_graph(0, {}).offsets, testing::ElementsAre(0));
  EXPECT_THROW(make_graph(2, {{0, 2}}), InputError);
  EXPECT_THROW(make_graph(2, {{0, 1}}, false, {-1}), InputError);
}

}  // namespace
}  // namespace simrun
