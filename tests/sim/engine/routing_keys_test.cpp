// What a configuration may ask of routing (the nearest of a set, a cost limit, skims), against the reference.
#include <map>

#include "base/error.hpp"
#include "kernels/backends.hpp"
#include "tests/sim/engine/plain_answers.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace simrun {
namespace {

using test::aim_at_nearest;
using test::Arrays;
using test::each_arc;
using test::Experiment;
using testing::DoubleNear;
using testing::Pointwise;

// A directed graph full of ties.
class Town {
 public:
  static constexpr int kNodes = 120;

  Town() {
    Random random(7, 0);
    std::string links = "source,target,time,toll\n", nodes = "id,shelter,people\n";
    for (int link = 0; link < 3 * kNodes; ++link) {
      const std::int64_t from = link % kNodes;
      links += std::to_string(from) + "," + std::to_string(random.below_except(kNodes, from)) + "," +
               std::to_string(1 + random.below(3)) + "," + std::to_string(random.below(50)) + "\n";
    }
    for (int node = 0; node < kNodes; ++node) {
      nodes += std::to_string(node) + (node % 17 == 3 ? ",1," : ",0,") + std::to_string(1 + node % 4) + "\n";
    }
    graph_ = "graph: {directed: true, weight: time, file: " + folder_.write("links.csv", links).string() +
             ", node_file: " + folder_.write("nodes.csv", nodes).string() + "}\n";
  }

  std::string with(const std::string& more) const { return graph_ + more; }

 private:
  test::ScratchFolder folder_;
  std::string graph_;
};

using RoutingKeys = test::DeviceTest;
SIMRUN_ON_EVERY_DEVICE(RoutingKeys);

TEST_P(RoutingKeys, SourcesGoToTheNearestOfASet) {
  const Town town;
  for (const Ties ties : {Ties::lowest, Ties::random, Ties::split}) {
    Experiment run(device(), town.with("destinations: {type: nearest, where: {shelter: 1}, amount: {source: people, "
                                       "destination: people}}\noutput: {fields: [edges, pairs]}\n"
                                       "routing: {max_cost: 4, ties: ") +
                                 name_of(ties) + "}");
    Arrays arrays(run.run_to(1));
    const reference::Network network = arrays.network("graph/weights");
    std::vector<reference::Pair> pairs = arrays.pairs();
    const std::vector<double> reached = aim_at_nearest(network, arrays["nodes/shelter"], 4, pairs);
    EXPECT_EQ(arrays["pairs/destination"], reached);
    EXPECT_EQ(reached.at(3), 3);
    EXPECT_EQ(run.metric("unreachable"), std::ranges::count(reached, -1));
    EXPECT_GT(run.metric("unreachable"), 0);
    for (int node = 0; node < Town::kNodes; ++node) {
      EXPECT_EQ(pairs.at(node).amount, (1 + node % 4) * (reached[node] < 0 ? 1 : 1 + pairs[node].destination % 4));
    }
    const reference::Outcome expected =
        reference::route(network, pairs, {ties, false, RandomStream(1, 1, "sim_ties"), 4});
    EXPECT_EQ(arrays["pairs/cost"], expected.costs);
    EXPECT_THAT(arrays["edges/load"], Pointwise(DoubleNear(1e-9), expected.arc_loads));
  }
}

TEST_P(RoutingKeys, AllWithinACostListsOnlyThosePairs) {
  const Town town;
  Experiment run(device(), town.with("destinations: {type: all}\nrouting: {max_cost: 5}\nmodel: {name: marker}\n"
                                     "output: {fields: [edges, pairs]}"));
  std::map<std::pair<int, int>, double> seen;
  std::vector<std::size_t> counts;
  for (int step = 0; step < 3; ++step) {
    Arrays arrays(run.run_to(step));
    reference::Network network = arrays.network("graph/weights");
    each_arc(network, [&](int number, int, reference::Arc& arc) {
      arc.closed = step == 1 && arrays["graph/edge_ids"][number] == 0;
    });
    std::vector<reference::Pair> all;
    for (int pair = 0; pair < Town::kNodes * Town::kNodes; ++pair) {
      if (pair / Town::kNodes != pair % Town::kNodes) all.push_back({pair / Town::kNodes, pair % Town::kNodes});
    }
    const reference::Outcome expected = reference::route(network, all, {.max_cost = 5});
    std::vector<double> sources, destinations, times_seen;
    for (std::size_t pair = 0; pair < all.size(); ++pair) {
      double& times = seen[{all[pair].source, all[pair].destination}];
      times = expected.hops[pair] < 0 ? 0 : times + 1;
      if (times == 0) continue;
      sources.push_back(all[pair].source);
      destinations.push_back(all[pair].destination);
      times_seen.push_back(times);
    }
    counts.push_back(sources.size());
    EXPECT_EQ(arrays["pairs/source"], sources);
    EXPECT_EQ(arrays["pairs/destination"], destinations);
    EXPECT_EQ(arrays["pairs/seen"], times_seen);
    EXPECT_EQ(arrays["edges/load"], expected.arc_loads);
    EXPECT_EQ(run.metric("unreachable"), expected.unreachable);
    EXPECT_NEAR(run.metric("efficiency"), expected.efficiency, 1e-9);
  }
  EXPECT_LT(counts[1], counts[0]);
}

TEST_P(RoutingKeys, SkimsAddUpAttributesAndFieldsAlongPaths) {
  const Town town;
  for (const std::string model : {"static", "asker, closing: 0"}) {  // whose field `toll` hides the attribute
    const std::vector<std::string> names =
        model == "static" ? std::vector<std::string>{"toll"} : std::vector<std::string>{"toll", "room"};
    Experiment run(device(), town.with("model: {name: " + model + "}\noutput: {skims: [toll" +
                                       (names.size() > 1 ? ", room]}" : "]}")));
    Arrays arrays(run.run_to(0));
    const reference::Outcome routed = reference::route(arrays.network("graph/weights"), arrays.pairs(), {});
    EXPECT_GT(routed.unreachable, 0);
    for (const std::string& name : names) {
      std::vector<double> sums;
      for (std::size_t pair = 0; pair < routed.hops.size(); ++pair) {
        double& sum = sums.emplace_back(routed.hops[pair] < 0 ? HUGE_VAL : 0);
        for (int hop = 0; hop < routed.hops[pair]; ++hop) {
          const int arc = routed.path_arcs[pair][hop];
          sum += arrays["edges/" + name][model == "static" ? std::lround(arrays["graph/edge_ids"][arc]) : arc];
        }
      }
      EXPECT_EQ(arrays["pairs/sum_" + name], sums);
    }
  }
}

TEST(Skims, ThatCannotBeMadeAreRefused) {
  const auto device = open_cpu(1);
  const Town town;
  EXPECT_FAILS(Experiment(*device, town.with("output: {skims: [tol]}")), InputError, "output.skims");
  EXPECT_FAILS(Experiment(*device, town.with("output: {skims: [toll, toll]}")), InputError, "twice");
  EXPECT_FAILS(Experiment(*device, town.with("output: {skims: toll}\nrouting: {ties: split}")), InputError, "one path");
  EXPECT_FAILS(Experiment(*device, town.with("routing: {max_cost: -1}")), InputError, "routing.max_cost");
}

}  // namespace
}  // namespace simrun
