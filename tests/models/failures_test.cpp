// The models in which parts of the network fail: cascade and attack.
#include <algorithm>
#include <set>

#include "tests/models/trial.hpp"
#include "tests/support/devices.hpp"

namespace simrun::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Recipe on_generated(const std::string& model, const std::string& generator) {
  return {"model: {name: " + model + "}\ngraph: {generator: " + generator + "}"};
}

Recipe on_file(const std::string& model, const std::filesystem::path& file) {
  return {"model: {name: " + model + "}\ngraph: {file: " + file.filename().string() + "}", file.parent_path()};
}

Numbers from_step_1(const Numbers& series) { return {series.begin() + 1, series.end()}; }

// The ids of the nodes at which the field is 0, then 1, and so on.
std::vector<std::string> in_order_of(Trial& trial, const std::string& field) {
  const Numbers steps = trial.array("nodes/" + field);
  const std::vector<std::string> ids = trial.ids();
  std::multimap<double, std::string> by_step;
  for (std::size_t node = 0; node < steps.size(); ++node) {
    if (steps[node] >= 0) by_step.emplace(steps[node], ids[node]);
  }
  std::vector<std::string> order;
  for (const auto& [step, id] : by_step) order.push_back(id);
  return order;
}

// By node or by edge id, as the serial reference finds them on the trial's present graph.
Numbers reference_loads(Trial& trial, bool of_edges, std::size_t count) {
  const reference::Network network = trial.network();
  const auto outcome = reference::route(network, all_pairs(network.nodes()), {.ties = Ties::split});
  if (!of_edges) return outcome.node_loads;
  const Numbers ids = trial.array("graph/edge_ids");
  Numbers loads(count);
  for (std::size_t arc = 0; arc < ids.size(); ++arc)
    loads[static_cast<std::size_t>(ids[arc])] += outcome.arc_loads[arc];
  return loads;
}

using PowerGrid = DeviceTest;
SIMRUN_ON_EVERY_DEVICE(PowerGrid);

void expect_cascade(Device& device, const std::string& tolerance, const Numbers& failed, double largest_component) {
  Trial trial(on_file("cascade", data_folder() / "power.gml").with({"model.tolerance=" + tolerance}), device);
  EXPECT_THAT(in_order_of(trial.advance(), "failed_at"), ElementsAre("4164"));
  EXPECT_NEAR(trial.last("max_load"), 7036954.687164, 1e-6);
  EXPECT_EQ(from_step_1(trial.finish().series("failed")), failed);
  EXPECT_EQ(trial.last("largest_component"), largest_component);
}

TEST_P(PowerGrid, CascadesAtToleranceOneTenth) {
  SIMRUN_NEED_DATA();
  expect_cascade(device(), "0.1", {386, 502, 73, 10, 0}, 587);
}

TEST_P(PowerGrid, CascadesAtToleranceThreeTenths) {
  SIMRUN_NEED_DATA();
  expect_cascade(device(), "0.3", {172, 410, 140, 53, 28, 5, 0}, 1382);
}

TEST_P(PowerGrid, CascadesAtToleranceOne) {
  SIMRUN_NEED_DATA();
  expect_cascade(device(), "1.0", {59, 113, 182, 183, 74, 26, 4, 1, 3, 0}, 1937);
}

void expect_attack(Device& device, const std::string& file, const std::vector<std::string>& order,
                   const Numbers& largest_components) {
  Trial trial(on_file("attack", data_folder() / file).with({"steps=8"}), device);
  std::vector<std::string> removed = in_order_of(trial.finish(), "removed_at");
  removed.pop_back();  // chosen at the last step
  EXPECT_EQ(removed, order);
  EXPECT_EQ(from_step_1(trial.series("largest_component")), largest_components);
}

TEST_P(PowerGrid, IsAttackedByLoad) {
  SIMRUN_NEED_DATA();
  expect_attack(device(), "power.gml", {"4164", "426", "2543", "2235", "1091", "393", "69", "2717"},
                {4940, 4939, 4938, 4937, 4936, 4935, 4933, 4930});
}

using KarateClub = DeviceTest;
SIMRUN_ON_EVERY_DEVICE(KarateClub);

TEST_P(KarateClub, IsAttackedByLoad) {
  SIMRUN_NEED_DATA();
  expect_attack(device(), "karate.gml", {"1", "34", "33", "3", "2", "24", "4", "25"}, {27, 26, 20, 10, 8, 5, 5, 5});
}

void expect_cascade_as_reference(const Recipe& recipe, bool of_edges) {
  Trial trial(recipe.with({"model.tolerance=0.15", of_edges ? "model.target=edges" : "model.target=nodes"}));
  const std::string field = of_edges ? "by_edge_id/failed_at" : "nodes/failed_at";
  Numbers expected(trial.advance().array(field).size(), -1);
  const Numbers first_loads = reference_loads(trial, of_edges, expected.size());
  const double highest = std::ranges::max(first_loads);
  expected[std::ranges::find_if(first_loads, [&](double load) { return load > highest - 1e-7; }) -
           first_loads.begin()] = 0;
  for (int step = 1; !trial.finished(); ++step) {
    const Numbers loads = reference_loads(trial.advance(), of_edges, expected.size());
    for (std::size_t i = 0; i < loads.size(); ++i) {
      if (loads[i] > 1.15 * first_loads[i] * (1 + 1e-9)) expected[i] = step;
    }
    EXPECT_EQ(trial.last("failed"), std::ranges::count(expected, step));
  }
  EXPECT_EQ(trial.array(field), expected);
  EXPECT_GT(trial.series("failed")[1], 0);
  EXPECT_EQ(std::ranges::count(trial.series("failed"), 0), 1);
}

TEST(Cascade, FollowsTheSerialReferenceForNodesAndEdges) {
  for (const std::string seed : {"1", "2", "3"}) {
    const Recipe recipe = on_generated("cascade", "{type: watts_strogatz, nodes: 40, degree: 4, p: 0.1}");
    expect_cascade_as_reference(recipe.with({"seed=" + seed}), false);
    expect_cascade_as_reference(recipe.with({"seed=" + seed}), true);
  }
}

// Each node of a ring of 6 carries 4. Without node 0 the others carry 0, 6, 8, 6 and 0.
TEST(Cascade, SparesALoadThatEqualsTheCapacity) {
  Trial trial(on_generated("cascade", "{type: ring, nodes: 6}").with({"model.tolerance=0.5"}));
  EXPECT_THAT(trial.finish().array("nodes/failed_at"), ElementsAre(0, -1, -1, 1, -1, -1));
  EXPECT_THAT(trial.series("failed"), ElementsAre(1, 1, 0));
  EXPECT_THAT(trial.series("largest_component"), ElementsAre(6, 5, 2));
}

TEST(Cascade, StartsFromTheNamedTriggers) {
  const Recipe ring = on_generated("cascade", "{type: ring, nodes: 6}").with({"model.tolerance=10"});
  EXPECT_THAT(Trial(ring.with({"model.trigger=4"})).finish().array("nodes/failed_at"),
              ElementsAre(-1, -1, -1, -1, 0, -1));
  EXPECT_THAT(Trial(ring.with({"model.trigger=[4, 1, 4]"})).finish().series("failed"), ElementsAre(2, 0));
  Trial cut(ring.with({"model.target=edges", "model.trigger=[[2, 1], [4, 5]]"}));
  const auto failed_at = cut.advance().by_link("edges/failed_at");
  EXPECT_EQ(failed_at.at("1 2"), 0);
  EXPECT_EQ(failed_at.at("2 3"), -1);
  EXPECT_THAT(cut.finish().series("largest_component"), ElementsAre(6, 3));
}

TEST(Cascade, DrawsARandomTriggerFromTheSeed) {
  std::set<std::string> drawn;
  for (int seed = 0; seed < 40; ++seed) {
    Trial trial(on_generated("cascade", "{type: path, nodes: 4}")
                    .with({"model.trigger=random", "seed=" + std::to_string(seed)}));
    const std::vector<std::string> failed = in_order_of(trial.advance(), "failed_at");
    ASSERT_EQ(failed.size(), 1);
    drawn.insert(failed[0]);
  }
  EXPECT_THAT(drawn, ElementsAre("0", "1", "2", "3"));
}

// The edges of this path carry 6, 8 and 6.
TEST(Cascade, TakesCapacitiesFromAnAttribute) {
  const ScratchFolder folder;
  const Recipe recipe = on_file("cascade", folder.write("lines.csv", "from,to,limit\n0,1,6\n1,2,7\n2,3,9\n"))
                            .with({"model.target=edges", "model.capacity=limit", "model.trigger=[]"});
  Trial trial(recipe);
  EXPECT_THAT(trial.finish().array("by_edge_id/failed_at"), ElementsAre(-1, 1, -1));
  EXPECT_THAT(trial.warnings, testing::IsEmpty());
  EXPECT_THAT(Trial(recipe.with({"model.tolerance=1"})).warnings, ElementsAre(HasSubstr("'tolerance' is unused")));
  EXPECT_THAT(refusal_of(recipe.with({"model.target=nodes"})), HasSubstr("limit"));
}

TEST(Cascade, SaysWhatMakesNoSense) {
  const Recipe ring = on_generated("cascade", "{type: ring, nodes: 6}");
  EXPECT_THAT(refusal_of(ring.with({"model.trigger=17"})), HasSubstr("no node '17'"));
  EXPECT_THAT(refusal_of(ring.with({"model.target=edges", "model.trigger=[0, 3]"})), HasSubstr("no edge"));
  EXPECT_THAT(refusal_of(ring.with({"model.target=edges", "model.trigger=3"})), HasSubstr("[from, to]"));
  EXPECT_THAT(refusal_of(ring.with({"model.tolerance=-0.1"})), HasSubstr("model.tolerance"));
  EXPECT_THAT(Trial(ring.with({"routing.ties=random"})).warnings, ElementsAre(HasSubstr("chance")));
}

TEST(Attack, BreaksTiesByIndexAndRanksAnewOnlyIfAsked) {
  const Recipe path = on_generated("attack", "{type: path, nodes: 7}");
  Trial anew(path);
  EXPECT_THAT(in_order_of(anew.finish(), "removed_at"), ElementsAre("3", "1", "5", "0", "2", "4", "6"));
  EXPECT_THAT(anew.series("largest_component"), ElementsAre(7, 3, 3, 1, 1, 1, 1, 0));
  Trial once(path.with({"model.recalculate=false"}));
  EXPECT_THAT(in_order_of(once.finish(), "removed_at"), ElementsAre("3", "2", "4", "1", "5", "0", "6"));
  EXPECT_THAT(Trial(path.with({"model.per_step=2", "model.recalculate=false"})).finish().array("nodes/removed_at"),
              ElementsAre(2, 1, 0, 0, 1, 2, 3));
}

// Each of three nodes lies between a pair of its own.
TEST(Attack, TakesLoadsWithinRoundingForEqual) {
  const ScratchFolder folder;
  folder.write("trips.csv", "source,destination,amount\n0,2,1\n2,4,1.0000000005\n4,6,1.000000003\n");
  const Recipe recipe{
      "{model: {name: attack}, graph: {generator: {type: path, nodes: 7}},"
      " destinations: {type: file, file: trips.csv}}",
      folder.path()};
  Trial one(recipe);
  one.advance().advance().advance();
  EXPECT_THAT(in_order_of(one, "removed_at"), ElementsAre("5", "1", "3"));
  Trial two(recipe.with({"model.per_step=2"}));
  EXPECT_THAT(in_order_of(two.advance(), "removed_at"), ElementsAre("1", "5"));
}

TEST(Attack, MeasuresEfficiencyOverAllPairs) {
  Trial trial(on_generated("attack", "{type: path, nodes: 4}"));
  EXPECT_NEAR(trial.advance().last("efficiency"), (3 + 2 / 2.0 + 1 / 3.0) / 6, 1e-12);
  EXPECT_NEAR(trial.advance().last("efficiency"), 1 / 6.0, 1e-12);
}

TEST(Attack, CountsEdgesInAndOutForTheDegree) {
  const ScratchFolder folder;
  const Recipe recipe = on_file("attack", folder.write("arcs.csv", "from,to\n0,1\n0,4\n1,4\n2,4\n3,4\n3,5\n"))
                            .with({"graph.directed=true", "model.by=degree", "steps=1"});
  Trial nodes(recipe);
  EXPECT_THAT(in_order_of(nodes.finish(), "removed_at"), ElementsAre("4", "0"));
  Trial edges(recipe.with({"model.target=edges"}));
  EXPECT_THAT(edges.finish().array("by_edge_id/removed_at"), ElementsAre(-1, 0, 1, -1, -1, -1));
}

TEST(Attack, RemovesTheBusiestEdgeAsTheSerialReferenceFindsIt) {
  Trial trial(on_generated("attack", "{type: grid, width: 5, height: 4}").with({"model.target=edges"}));
  Numbers expected(31, -1);
  for (int step = 0; step < 31; ++step) {
    const Numbers loads = reference_loads(trial.advance(), true, expected.size());
    const double highest = std::ranges::max(loads);
    expected[std::ranges::find_if(loads, [&](double load) { return load > highest - 1e-7; }) - loads.begin()] = step;
  }
  EXPECT_TRUE(trial.advance().finished());
  EXPECT_EQ(trial.array("by_edge_id/removed_at"), expected);
}

TEST(Attack, AtRandomRemovesEachNodeOnceInAnOrderOfTheSeed) {
  const Recipe recipe = on_generated("attack", "{type: star, nodes: 12}").with({"model.by=random"});
  const Numbers first = Trial(recipe).finish().array("nodes/removed_at");
  EXPECT_THAT(first, testing::UnorderedElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
  EXPECT_NE(first, Trial(recipe.with({"seed=2"})).finish().array("nodes/removed_at"));
}

TEST(Attack, RefusesToRemoveNothing) {
  EXPECT_THAT(refusal_of(example("attack").with({"model.per_step=0"})), HasSubstr("model.per_step"));
}

}  // namespace
}  // namespace simrun::test
