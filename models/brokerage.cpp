// Agents pay the middlemen on their paths, and rewire towards the richest. An agent's brokers are its carriers:
// the nodes in whose participation lists it stands.
#include "sim/model/model.hpp"

namespace simrun::models {

struct Brokerage {
  double rewire, memory;
  int max_degree;
  NodeField<double> income, wealth;
  double gini;

  void declare(Declaration& model) {
    model.describe("Agents pay the middlemen on their paths, and rewire towards the richest.");
    model.parameter(rewire, "rewire", 0.05, "the probability that an agent rewires in a step").between(0, 1);
    model.parameter(memory, "memory", 0.9, "the share of wealth that is kept from step to step").between(0, 1);
    model.parameter(max_degree, "max_degree", 100, "nobody links to a broker with this many edges").at_least(0);
    model.field(income, "income", "what the node was paid in this step");
    model.field(wealth, "wealth", "its income so far, fading by `memory`");
    model.metric(gini, "gini", "the Gini coefficient of wealth");
    model.needs_carriers();
    model.require(!model.directed(), "needs an undirected graph");
  }

  void update(Step& step) {
    const auto fees = step.sum_over_participants(SIMRUN_RULE(Node agent) {
      return agent.carriers().empty() ? 0 : 1 / static_cast<double>(agent.carriers().size());
    });
    step.nodes().each(SIMRUN_RULE(Node node) {
      income[node] = fees[node];
      wealth[node] = memory * wealth[node] + income[node];
    });
    step.add_edges(
        step.nodes(), SIMRUN_RULE(Node agent) {
          if (!agent.random("rewire").chance(rewire)) return Link{};
          const Index broker = richest_new_broker(agent);
          const Index dropped = broker == kNone ? kNone : least_used_edge(agent);
          if (dropped == kNone) return Link{};
          agent.world().edge(dropped).remove();
          return Link{agent, broker};
        });
    gini = gini_of_wealth(step);
  }

  SIMRUN_HD Index richest_new_broker(Node agent) const {
    Index richest = kNone;
    for (const Node broker : agent.carriers()) {
      if (richest != kNone && wealth[broker] <= wealth[richest]) continue;
      if (broker != agent && broker.degree() < max_degree && !agent.has_neighbor(broker)) richest = broker;
    }
    return richest;
  }

  SIMRUN_HD static Index least_used_edge(Node agent) {
    Index least_used = kNone;
    double least_load = math::kInfinity;
    for (const Arc arc : agent.arcs()) {
      if (arc.load() >= least_load) continue;  // one direction rules most edges out, and is quicker to read
      const double load = arc.edge().load();
      if (load < least_load && arc.to().degree() > 2) {
        least_used = arc.edge().index();
        least_load = load;
      }
    }
    return least_used;
  }

  double gini_of_wealth(const Step& step) const {
    const Offset count = step.nodes().size();
    const double total = step.nodes().sum(wealth);
    const double spread = step.nodes().sorted_by(wealth).sum(
        SIMRUN_RULE(Node node, Offset rank) { return static_cast<double>(2 * rank + 1 - count) * wealth[node]; });
    return total > 0 ? spread / (static_cast<double>(count) * total) : 0;
  }
};

}  // namespace simrun::models

SIMRUN_MODEL(simrun::models::Brokerage, "brokerage")
