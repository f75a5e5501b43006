#include <simrun/model.hpp>

using namespace simrun;

struct Sis {
  double infection, recovery, seeded;
  NodeField<bool> infected;
  double prevalence;

  void declare(Declaration& model) {
    model.describe("An epidemic that travels along agents' paths.");
    model.parameter(infection, "infection", 0.1, "the chance that one agent infects one carrier").between(0, 1);
    model.parameter(recovery, "recovery", 0.2, "the chance of recovering in a step").between(0, 1);
    model.parameter(seeded, "seeded", 0.05, "the chance of being infected at the start").between(0, 1);
    model.field(infected, "infected");
    model.metric(prevalence, "prevalence", "the share of nodes that are infected");
    model.needs_participation();
  }

  void update(Step& step) {
    if (step.number() == 0) {
      step.nodes().each(SIMRUN_RULE(Node node) { infected[node] = node.random("seeding").chance(seeded); });
    } else {
      spread(step);
    }
    const Offset cases = step.nodes().count(infected);
    prevalence = static_cast<double>(cases) / static_cast<double>(step.nodes().size());
    if (cases == 0) step.stop();
  }

  void spread(Step& step) {
    const auto contacts = step.sum_over_participants(SIMRUN_RULE(Node agent) { return infected[agent] ? 1 : 0; });
    step.nodes().each(SIMRUN_RULE(Node node) {
      const double risk = 1 - math::pow(1 - infection, contacts[node]);
      const double draw = node.random("health").uniform();
      infected[node] = infected[node] ? draw >= recovery : draw < risk;
    });
  }
};

SIMRUN_MODEL(Sis, "sis")
