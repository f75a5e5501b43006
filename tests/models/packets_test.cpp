#include <algorithm>
#include <cmath>
#include <deque>

#include "tests/models/trial.hpp"

namespace simrun::test {
namespace {

using testing::HasSubstr;

Recipe packets_on(const std::string& graph, const std::filesystem::path& folder = {}) {
  return {"model: {name: packets}\ngraph: " + graph, folder};
}

// service x N (N - 1) / (largest load + N - 1), on the graph as the model weighs it.
double formula_threshold(const Recipe& recipe) {
  const reference::Network network = Trial(recipe).advance().network();
  const double others = network.nodes() - 1;
  const double load = reference::route(network, all_pairs(network.nodes()), {.ties = Ties::split}).max_load;
  return (others + 1) * others / (load + others);
}

// At 1.05 times the threshold the busiest node gains 0.05 packets a step: 600 in these steps, give or take 110. At
// 0.95 its queue is stationary, with a mean of about 10.
void expect_threshold(const Recipe& recipe, double threshold) {
  const auto longest_queue_at = [&](double share) {
    Trial trial(recipe.with({"steps=12000", "model.rate=" + std::to_string(share * threshold)}));
    return std::ranges::max(trial.finish().array("nodes/queue"));
  };
  EXPECT_LT(longest_queue_at(0.95), 100);
  EXPECT_GT(longest_queue_at(1.05), 250);
}

TEST(Packets, JamTheKarateClubAtTheThreshold) {
  SIMRUN_NEED_DATA();
  const Recipe recipe = packets_on("{file: karate.gml}", data_folder());
  EXPECT_NEAR(formula_threshold(recipe), 2.266, 5e-4);
  expect_threshold(recipe, 2.266);
}

TEST(Packets, JamTheKarateClubLaterWithBeta) {
  SIMRUN_NEED_DATA();
  const Recipe recipe = packets_on("{file: karate.gml}", data_folder()).with({"model.beta=1"});
  EXPECT_NEAR(formula_threshold(recipe), 2.899, 5e-4);
  expect_threshold(recipe, 2.899);
}

TEST(Packets, JamTheAirportsAtTheThreshold) {
  SIMRUN_NEED_DATA();
  const Recipe recipe = packets_on("{file: USAir97.net}", data_folder());
  EXPECT_NEAR(formula_threshold(recipe), 4.760, 5e-4);
  expect_threshold(recipe, 4.760);
}

// A star's centre sends every packet but those addressed to it.
TEST(Packets, JamAStarInProportionToService) {
  expect_threshold(packets_on("{generator: {type: star, nodes: 10}}").with({"model.service=2"}), 2 * 10 / 9.0);
}

struct Packet {
  double id;
  double destination;
  bool operator==(const Packet&) const = default;
};
using Queues = std::vector<std::deque<Packet>>;

Queues queues_of(Trial& trial) {
  const Numbers ids = trial.array("agents/id");
  const Numbers nodes = trial.array("agents/node");
  const Numbers destinations = trial.array("agents/destination");
  Queues queues(trial.ids().size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    queues[static_cast<std::size_t>(nodes[i])].push_back({ids[i], destinations[i]});
  }
  return queues;
}

// On a path, where a packet has one way to go. Returns how many arrive.
int send_along_path(Queues& queues, std::size_t service) {
  std::vector<std::pair<std::size_t, Packet>> sent;
  for (std::size_t node = 0; node < queues.size(); ++node) {
    for (std::size_t turn = 0; turn < service && !queues[node].empty(); ++turn) {
      const Packet packet = queues[node].front();
      queues[node].pop_front();
      sent.emplace_back(packet.destination > static_cast<double>(node) ? node + 1 : node - 1, packet);
    }
  }
  int arrived = 0;
  for (const auto& [node, packet] : sent) {
    if (packet.destination == static_cast<double>(node)) {
      ++arrived;
    } else {
      queues[node].push_back(packet);
    }
  }
  return arrived;
}

TEST(Packets, MoveAsSerialQueuesDo) {
  Trial trial(packets_on("{generator: {type: path, nodes: 7}}").with({"model.rate=4.5", "model.service=2"}));
  Queues expected = queues_of(trial.advance());
  int delivered = 0;
  while (!trial.finished()) {
    const double born_before = trial.last("created");
    delivered += send_along_path(expected, 2);
    const Queues found = queues_of(trial.advance());
    Numbers lengths;
    for (std::size_t node = 0; node < found.size(); ++node) {
      std::ranges::copy_if(found[node], std::back_inserter(expected[node]),
                           [&](const Packet& packet) { return packet.id >= born_before; });
      lengths.push_back(static_cast<double>(expected[node].size()));
    }
    ASSERT_EQ(found, expected);
    ASSERT_EQ(trial.array("nodes/queue"), lengths);
    ASSERT_EQ(trial.last("delivered"), delivered);
    ASSERT_EQ(trial.last("created"), delivered + trial.last("in_flight"));
  }
  EXPECT_NEAR(trial.last("created"), 4.5 * 101, 20);
  EXPECT_GT(std::ranges::max(trial.array("nodes/queue")), 2);
}

TEST(Packets, AreBornUniformlyOverPairsOfDistinctNodes) {
  Trial trial(packets_on("{generator: {type: ring, nodes: 5}}").with({"model.rate=20000"}));
  const Queues queues = queues_of(trial.advance());
  for (std::size_t origin = 0; origin < 5; ++origin) {
    for (std::size_t destination = 0; destination < 5; ++destination) {
      const auto count = std::ranges::count(queues[origin], static_cast<double>(destination), &Packet::destination);
      EXPECT_NEAR(static_cast<double>(count), origin == destination ? 0 : 1000, origin == destination ? 0 : 130);
    }
  }
}

TEST(Packets, PayForDegreeByBeta) {
  Trial trial(packets_on("{generator: {type: path, nodes: 4}}").with({"model.beta=0.5"}));
  const auto costs = trial.advance().by_link("graph/weights");
  EXPECT_NEAR(costs.at("0 1"), 1 + std::sqrt(2), 1e-14);
  EXPECT_NEAR(costs.at("2 1"), 2 * std::sqrt(2), 1e-14);
}

TEST(Packets, RunWithNoneBorn) {
  EXPECT_EQ(Trial(example("packets").with({"model.rate=0", "steps=3"})).finish().last("in_flight"), 0);
}

TEST(Packets, RefuseWhatMakesNoSense) {
  const Recipe ring = packets_on("{generator: {type: ring, nodes: 6}}");
  EXPECT_THAT(refusal_of(ring.with({"routing.ties=split"})), HasSubstr("no single path"));
  EXPECT_THAT(refusal_of(ring.with({"destinations.type=all"})), HasSubstr("sets its own pairs"));
  EXPECT_THAT(refusal_of(ring.with({"model.service=0"})), HasSubstr("model.service"));

  const ScratchFolder folder;
  const auto on = [&](const std::string& rows) {
    folder.write("links.csv", "from,to,cost\n" + rows);
    return packets_on("{file: links.csv}", folder.path());
  };
  EXPECT_THAT(refusal_of(on("0,1,1\n2,3,1\n")), HasSubstr("connected"));
  EXPECT_THAT(refusal_of(on("0,1,1\n1,2,1\n").with({"graph.directed=true"})), HasSubstr("connected"));
  EXPECT_THAT(refusal_of(on("1,0,1\n2,1,1\n").with({"graph.directed=true"})), HasSubstr("connected"));
  const Recipe cycle = on("0,2,1\n2,1,1\n1,0,1\n");
  EXPECT_GT(Trial(cycle.with({"graph.directed=true"})).finish().last("delivered"), 50);
  EXPECT_THAT(refusal_of(cycle.with({"graph.directed=true", "model.beta=1"})), HasSubstr("undirected"));
  EXPECT_THAT(refusal_of(cycle.with({"graph.weight=cost", "model.beta=1"})), HasSubstr("graph.weight"));
}

}  // namespace
}  // namespace simrun::test
