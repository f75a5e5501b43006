// simrun does the searches. All data stays in vectors of vectors.
#include <simrun/path_finder.hpp>

#include "economy.hpp"

int main(int argc, char** argv) {
  Economy economy(argc, argv);
  simrun::PathFinder finder({.device = economy.device});
  economy.report(economy.run([&](int step) {
    finder.route(economy.neighbors, economy.destinations);
    const NodeLists participation = finder.participation().to_vectors();
    economy.update(step, participation);
  }));
}
