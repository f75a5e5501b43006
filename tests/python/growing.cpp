// In every step a node joins, with an edge to the node before it.
#include "sim/model/model.hpp"

using namespace simrun;

struct Growing {
  void declare(Declaration& model) { model.describe("Grows a tail."); }

  void update(Step& step) {
    const Index newcomer = step.add_nodes(1);
    step.add_edges(
        step.numbers(1), SIMRUN_RULE(Offset) {
          return Link{newcomer - 1, newcomer};
        });
  }
};

SIMRUN_MODEL(Growing, "growing")
