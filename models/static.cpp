#include "sim/model/model.hpp"

namespace simrun::models {

struct Static {
  void declare(Declaration& model) { model.describe("Routes, and changes nothing."); }
  void update(Step& /*step*/) {}
};

}  // namespace simrun::models

SIMRUN_MODEL(simrun::models::Static, "static")
