// Only what changes is handed over, only what is used is built, and it is read where it lies.
#include <simrun/path_finder.hpp>

#include "economy.hpp"

int main(int argc, char** argv) {
  Economy economy(argc, argv);
  simrun::PathFinder finder({.device = economy.device, .paths = false});
  finder.set_destinations(economy.destinations);
  economy.report(economy.run([&](int step) {
    finder.set_graph(economy.neighbors);
    finder.route();
    economy.update(step, finder.participation());
  }));
}
