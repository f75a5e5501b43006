#include <simrun/model.hpp>

using namespace simrun;

struct Sis {
  void declare(Declaration& model) { model.describe("An epidemic that travels along agents' paths."); }
  void update(Step&) {}
};

SIMRUN_MODEL(Sis, "sis")
