// What a model may ask of routing, against the reference and plain loops.
#include <deque>
#include <map>
#include <numeric>

#include "kernels/backends.hpp"
#include "tests/sim/engine/plain_answers.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace simrun {
namespace {

using test::aim_at_nearest;
using test::Arrays;
using test::costs_from;
using test::each_arc;
using test::Experiment;
using testing::DoubleNear;
using testing::Pointwise;

template <class T>
std::vector<double> as_doubles(const std::vector<T>& values) {
  return {values.begin(), values.end()};
}

std::vector<double> costs_of(const reference::Network& network, const reference::Outcome& outcome) {
  if (network.weighted) return outcome.costs;
  std::vector<double> costs;
  for (const int hops : outcome.hops) costs.push_back(hops < 0 ? HUGE_VAL : hops);
  return costs;
}

struct Asking {
  std::string by;
  bool directed = false;
  Ties ties = Ties::lowest;
  std::string more;
  double limit = 1e6;

  bool says(const char* word) const { return more.find(word) != std::string::npos; }
  std::string yaml(int nodes = 90) const {
    return "graph: {generator: {type: erdos_renyi, mean_degree: 3.5, nodes: " + std::to_string(nodes) +
           "}, directed: " + (directed ? "true" : "false") + "}\ndestinations: {count: 1, resample_every: 1}\n" +
           "routing: {ties: " + name_of(ties) + "}\noutput: {fields: [nodes, edges, pairs]}\n" +
           "model: {name: asker, by: " + by + ", limit: " + std::to_string(limit) + more + "}";
  }
};

const std::vector<Asking> kAskings{
    {"graph"},
    {"graph", false, Ties::random, ", edits: true, weighted: true", 7},
    {"graph", true, Ties::lowest, ", edits: true, weighted: true, nearest: true"},
    {"graph", false, Ties::random, ", nearest: true", 2},
    {"graph", false, Ties::lowest, ", capacities: true, closing: 0"},
    {"hops", false, Ties::random, ", weighted: true", 4},
    {"arcs", false, Ties::lowest, ", edits: true, capacities: true"},
    {"arcs", true, Ties::random, ", weighted: true, nearest: true", 8},
    {"edges", false, Ties::lowest, ", nearest: true, closing: 0.3", 5},
};

// As it was when the model last asked.
reference::Network network_asked(const Asking& asking, Arrays& arrays) {
  const bool by_graph = asking.by == "graph" && asking.says("weighted");
  reference::Network network = arrays.network(asking.by == "arcs"    ? "edges/time"
                                              : asking.by == "edges" ? "edges/toll"
                                              : by_graph             ? "graph/weights"
                                                                     : "");
  each_arc(network, [&](int number, int tail, reference::Arc& arc) {
    arc.closed |=
        arrays["edges/shut"][number] + arrays["nodes/shut_node"][tail] + arrays["nodes/shut_node"][arc.to] > 0;
  });
  return network;
}

void expect_right_trips(const Asking& asking, Arrays& arrays, std::int64_t step) {
  reference::Network network = network_asked(asking, arrays);
  network.has_capacities = asking.says("capacities");
  each_arc(network, [&](int number, int, reference::Arc& arc) {
    if (network.has_capacities) arc.capacity = arrays["edges/room"][number];
  });
  std::vector<reference::Pair> pairs = arrays.pairs("pairs/size");
  EXPECT_EQ(arrays["pairs/reached"], asking.says("nearest")
                                         ? aim_at_nearest(network, arrays["nodes/member"], asking.limit, pairs)
                                         : arrays["pairs/destination"]);
  const reference::Outcome expected =
      reference::route(network, pairs, {asking.ties, false, RandomStream(1, step, "sim_update_ties_1"), asking.limit});
  EXPECT_EQ(arrays["pairs/trip_hops"], as_doubles(expected.hops));
  EXPECT_EQ(arrays["pairs/trip_cost"], costs_of(network, expected));
  EXPECT_EQ(arrays["nodes/node_load"], expected.node_loads);
  EXPECT_EQ(arrays["edges/arc_load"], expected.arc_loads);
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    const auto sum = [](const std::vector<int>& list) {
      return std::accumulate(list.begin(), list.end(), 0,
                             [](int total, int next) { return total + std::max(next, 0); });
    };
    ASSERT_EQ(arrays["pairs/node_sum"][pair], sum(expected.paths[pair]));
    ASSERT_EQ(arrays["pairs/arc_sum"][pair], sum(expected.path_arcs[pair]));
  }
}

void expect_right_sums(const Asking& asking, Arrays& arrays) {
  const reference::Network network = network_asked(asking, arrays);
  for (int node = 0; node < network.nodes(); ++node) {
    const std::vector<double> costs = costs_from(network, node, asking.limit);
    double worth = 0;
    for (int other = 0; other < network.nodes(); ++other) worth += (other % 7 - 2.5) / (1 + costs[other]);
    ASSERT_NEAR(arrays["nodes/worth"][node], worth, 1e-9) << node;
  }
  const std::vector<reference::Pair> pairs = arrays.pairs();
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    reference::Network changed = network;
    const double dropped = arrays["pairs/dropped_arc"][pair];
    each_arc(changed, [&](int number, int, reference::Arc& arc) {
      arc.closed |= dropped >= 0 && arrays["graph/edge_ids"][number] == arrays["graph/edge_ids"][std::lround(dropped)];
    });
    const auto [source, destination, amount] = pairs[pair];
    if (arrays["nodes/shut_node"][source] + arrays["nodes/shut_node"][destination] == 0) {
      changed.out[source].push_back({destination, 2});
    }
    double sum = 0;
    for (const double cost : costs_from(changed, source, asking.limit)) sum += 1 / (1 + cost);
    ASSERT_NEAR(arrays["pairs/what_if"][pair], sum, 1e-9) << pair;
  }
}

void expect_right_components(const Asking& asking, Arrays& arrays) {
  reference::Network network = network_asked(asking, arrays);
  std::vector<double> labels(network.nodes());
  std::iota(labels.begin(), labels.end(), 0);
  for (int round = 0; round < network.nodes(); ++round) {
    each_arc(network, [&](int, int tail, const reference::Arc& arc) {
      if (!arc.closed) labels[tail] = labels[arc.to] = std::min(labels[tail], labels[arc.to]);
    });
  }
  EXPECT_EQ(arrays["nodes/component"], labels);
}

void expect_own_pairs_routed_round_closures(const Asking& asking, Arrays& arrays, std::int64_t step) {
  reference::Network network = arrays.network(asking.says("weighted") ? "graph/weights" : "");
  each_arc(network, [&](int number, int, reference::Arc& arc) {
    arc.closed |= arrays.has("graph/closed") && arrays["graph/closed"][number] != 0;
  });
  const reference::Rules rules{asking.ties, false, RandomStream(1, step, "sim_ties")};
  EXPECT_EQ(arrays["edges/load"], reference::route(network, arrays.pairs(), rules).arc_loads);
}

using Questions = test::DeviceTest;
SIMRUN_ON_EVERY_DEVICE(Questions);

TEST_P(Questions, AreAnsweredAsByTheReference) {
  for (const Asking& asking : kAskings) {
    Experiment run(device(), asking.yaml());
    for (int step = 0; step < 5 && !HasFailure(); ++step) {
      SCOPED_TRACE(asking.yaml() + "\nstep " + std::to_string(step));
      Arrays arrays(run.run_to(step));
      expect_right_trips(asking, arrays, step);
      expect_right_sums(asking, arrays);
      expect_right_components(asking, arrays);
      expect_own_pairs_routed_round_closures(asking, arrays, step);
      EXPECT_EQ(run.metric("misplaced"), 0);
    }
  }
}

TEST_P(Questions, WhatIsClosedInOneStepIsClosedForTheNextStepsPairs) {
  Experiment run(device(), kAskings[0].yaml());
  Arrays first(run.run_to(1));
  std::vector<double> closed;
  reference::Network network = network_asked(kAskings[0], first);
  each_arc(network, [&](int, int, const reference::Arc& arc) { closed.push_back(arc.closed ? 1 : 0); });
  EXPECT_EQ(Arrays(run.run_to(2))["graph/closed"], closed);
}

const std::string kDrivers =
    "graph: {generator: {type: erdos_renyi, nodes: 60, mean_degree: 3}}\nmodel: {name: drivers}";

// The larger graph overflows the log of closures, and under the limit its sums come in several batches.
TEST_P(Questions, GiveTheSameBitsWithLittleMemoryAndAcrossAResume) {
  const auto plain = open_cpu(1);
  const auto small = open(on_gpu() ? 256 << 20 : 8 << 20);
  std::vector<std::string> runs{kDrivers, Asking{"arcs", false, Ties::lowest, ", closing: 0.2"}.yaml(900)};
  for (const Asking& asking : kAskings) runs.push_back(asking.yaml());
  for (const std::string& yaml : runs) {
    SCOPED_TRACE(yaml);
    Experiment unbroken(*plain, yaml), resumed(*small, yaml);
    resumed.simulation.restore(unbroken.run_to(1).checkpoint());
    EXPECT_EQ(resumed.read<double>("edges/load"), unbroken.read<double>("edges/load"));
    EXPECT_EQ(resumed.run_to(3).simulation.state_hash(), unbroken.run_to(3).simulation.state_hash());
  }
}

// The model "drivers". An arc is known by its ends, and a node's queue is that of (-1, node).
class PlainDrivers {
 public:
  using Ends = std::pair<int, int>;
  struct Driver {
    int id;
    std::deque<Ends> route;
    bool broken = false;
  };

  void update(const reference::Network& network, int step) {
    follow_edits(network);
    for (int i = 0; i < 20; ++i) queues[{-1, (step + i / 4) % 30}].push_back({born_++});
    std::vector<std::pair<Ends, Driver>> moving;
    for (auto& [ends, queue] : queues) {
      for (Driver& driver : queue) {
        if (driver.route.empty() || driver.broken) find_route(network, ends.second, driver);
      }
      for (int sent = 0; sent < 2 && !queue.empty(); ++sent, queue.pop_front()) {
        if (queue.front().route.empty()) continue;
        moving.emplace_back(queue.front().route.front(), queue.front()).second.route.pop_front();
      }
    }
    for (const auto& [ends, driver] : moving) queues[ends].push_back(driver);
  }

  std::map<Ends, std::deque<Driver>> queues;
  int broken_routes = 0, displaced = 0;

 private:
  void follow_edits(const reference::Network& network) {
    const auto is_gone = [&](const Ends& ends) {
      return ends.first >= 0 && std::ranges::count(network.out[ends.first], ends.second, &reference::Arc::to) == 0;
    };
    for (auto& [ends, queue] : queues) {
      for (Driver& driver : queue) {
        const auto cut = std::ranges::find_if(driver.route, is_gone);
        driver.broken = cut != driver.route.end();
        broken_routes += driver.broken ? 1 : 0;
      }
      for (; is_gone(ends) && !queue.empty(); queue.pop_front(), ++displaced)
        queues[{-1, ends.second}].push_back(queue.front());
    }
  }

  static void find_route(const reference::Network& network, int from, Driver& driver) {
    const std::vector<int> path = reference::route(network, {{from, driver.id * 7 % 60}}, {}).paths[0];
    driver = {driver.id};
    for (std::size_t i = 1; i < path.size(); ++i) driver.route.emplace_back(path[i - 1], path[i]);
  }

  int born_ = 0;
};

TEST_P(Questions, AgentsFollowKeptRoutesAlongArcsThroughEdits) {
  Experiment run(device(), kDrivers);
  PlainDrivers plain;
  for (int step = 0; step < 20; ++step) {
    Arrays arrays(run.run_to(step));
    reference::Network network = arrays.network();
    plain.update(network, step);
    std::vector<double> ids, nodes, left, ahead, queued;
    std::map<PlainDrivers::Ends, double> loads;
    for (const auto& [ends, queue] : plain.queues) {
      for (const PlainDrivers::Driver& driver : queue) {
        ids.push_back(driver.id);
        nodes.push_back(ends.second);
        left.push_back(static_cast<double>(driver.route.size()));
        for (const PlainDrivers::Ends& arc : driver.route) loads[arc] += 0.5 * (driver.id % 3);
      }
    }
    each_arc(network, [&](int, int tail, const reference::Arc& arc) {
      ahead.push_back(loads[{tail, arc.to}]);
      queued.push_back(static_cast<double>(plain.queues[{tail, arc.to}].size()));
    });
    ASSERT_EQ(arrays["agents/id"], ids) << step;
    ASSERT_EQ(arrays["agents/node"], nodes);
    ASSERT_EQ(arrays["agents/left"], left);
    ASSERT_EQ(arrays["edges/ahead"], ahead);
    ASSERT_EQ(arrays["edges/queue"], queued);
  }
  EXPECT_GT(plain.broken_routes, 10);
  EXPECT_GT(plain.displaced, 10);
}

TEST_P(Questions, SumsByKeyAndRulesInOrderEqualPlainLoops) {
  constexpr int kNodes = 1500;
  const std::string yaml =
      "graph: {generator: {type: erdos_renyi, nodes: 1500, mean_degree: 3}}\n"
      "model: {name: grouper}\noutput: {fields: [nodes, pairs]}";
  Experiment run(device(), yaml);
  Arrays arrays(run.run_to(0));
  std::vector<double> inflow(kNodes), added(kNodes, 1), first(kNodes, -1), running(kNodes);
  double total = 0;
  int number = 0;
  for (const auto& [source, destination, amount] : arrays.pairs()) {
    inflow[destination] += 1.0 / (1 + source);
    if (number % 3 == 0) added[number % 5] += 1.0 / (1 + source);
    if (first[destination] < 0) first[destination] = number;
    if (number++ <= 9000)
      total += running[destination] = std::fmod(2 * running[destination] + running[source] + 1, 1000);
  }
  reference::Network network = arrays.network();
  each_arc(network, [&](int arc_number, int, reference::Arc& arc) {
    arc.closed = std::fmod(arrays["graph/edge_ids"][arc_number], 2) == 1;
  });
  for (int node = 0; node < kNodes; node += 50) {
    EXPECT_EQ(arrays["nodes/group_size"][node],
              kNodes - std::ranges::count(costs_from(network, node, kNodes), HUGE_VAL));
  }
  EXPECT_THAT(arrays["nodes/inflow"], Pointwise(DoubleNear(1e-12), inflow));
  EXPECT_THAT(arrays["nodes/added"], Pointwise(DoubleNear(1e-12), added));
  EXPECT_EQ(arrays["nodes/first_pair"], first);
  EXPECT_EQ(arrays["nodes/running"], running);
  EXPECT_EQ(run.metric("total"), total);
  const auto plain = open_cpu(1);
  EXPECT_EQ(run.simulation.state_hash(), Experiment(*plain, yaml).run_to(0).simulation.state_hash());
}

TEST_P(Questions, MistakesAreNamed) {
  const std::map<std::string, std::string> messages{
      {"index", "step 0: the model 'muddler' asks what routing cannot answer: pair 0 (from index 0 to index 99)"},
      {"weight", "is -1"},
      {"path", "with_paths()"},
      {"loads", "with_loads()"},
      {"stale", "from before agents were last added or moved"},
      {"key", "neither one of the groups nor kNone"},
      {"arc", "has_neighbor()"},
      {"at_node", "an agent that is at a node"},
      {"route_end", "beyond the end of a kept route"},
      {"origin", "starts outside the graph"},
      {"changes", "more than 8 changes"},
      {"link", "adds an edge that has an end outside"},
      {"amount", "negative or not finite"}};
  for (const auto& entry : messages) {
    Experiment run(device(),
                   "graph: {generator: {type: ring, nodes: 9}}\nmodel: {name: muddler, mistake: " + entry.first + "}");
    EXPECT_FAILS(run.run_to(0), std::exception, entry.second);
  }
}

}  // namespace
}  // namespace simrun
