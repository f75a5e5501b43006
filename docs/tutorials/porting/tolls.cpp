// Economy::update, as a model.
#include <simrun/model.hpp>

using namespace simrun;

struct Tolls {
  NodeField<double> wealth;

  void declare(Declaration& model) {
    model.field(wealth, "wealth");
    model.needs_participation();
  }

  void update(Step& step) {
    step.nodes().each(
        SIMRUN_RULE(Node node) { wealth[node] = wealth[node] / 2 + static_cast<double>(node.participants().size()); });
    const auto turn = step.number() % 50;
    const auto new_link = SIMRUN_RULE(Node node) {
      if (node.index() % 50 != turn) return Link{};
      Index richest = kNone;
      for (const Node agent : node.participants()) {
        if (richest == kNone || wealth[agent] > wealth[richest]) richest = agent;
      }
      return richest == kNone ? Link{} : Link{node, richest};
    };
    step.add_edges(step.nodes(), new_link);
  }
};

SIMRUN_MODEL(Tolls, "tolls")
