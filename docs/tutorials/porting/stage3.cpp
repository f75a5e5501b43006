// The rule is a model (tolls.cpp), so the graph and the lists stay on the device.
#include <simrun/simulator.hpp>

#include "economy.hpp"

int main(int argc, char** argv) {
  Economy economy(argc, argv);
  const auto config = std::filesystem::path(argv[0]).replace_filename("tolls.yaml");
  const std::vector<std::string> overrides{"device=" + economy.device, "steps=" + std::to_string(economy.steps)};
  simrun::Simulator simulator(config, overrides, economy.neighbors, economy.destinations);
  const double step_ms = economy.run([&](int) { simulator.advance(); });
  economy.wealth = simulator.node_values("wealth");
  economy.report(step_ms);
}
