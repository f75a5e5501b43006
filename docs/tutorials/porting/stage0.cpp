// The simulation as it was first written: a breadth-first search from every node, in every step.
#include "economy.hpp"

// Stops once it has found every destination.
std::vector<int> search_from(int source, const NodeLists& neighbors, const std::vector<int>& destinations) {
  std::vector<int> parents(neighbors.size(), -1);
  std::vector<int> queue{source};
  parents[source] = source;
  std::size_t found = 0;
  for (std::size_t next = 0; next < queue.size() && found < destinations.size(); ++next) {
    for (const int neighbor : neighbors[queue[next]]) {
      if (parents[neighbor] >= 0) continue;
      parents[neighbor] = queue[next];
      queue.push_back(neighbor);
    }
    while (found < destinations.size() && parents[destinations[found]] >= 0) ++found;
  }
  return parents;
}

NodeLists find_participation(const NodeLists& neighbors, const NodeLists& destinations) {
  NodeLists participation(neighbors.size());
  for (int source = 0; source < static_cast<int>(neighbors.size()); ++source) {
    const std::vector<int> parents = search_from(source, neighbors, destinations[source]);
    for (const int destination : destinations[source]) {
      for (int node = parents[destination]; node >= 0 && node != source; node = parents[node]) {
        if (participation[node].empty() || participation[node].back() != source) participation[node].push_back(source);
      }
    }
  }
  return participation;
}

int main(int argc, char** argv) {
  Economy economy(argc, argv);
  economy.report(economy.run([&](int step) {
    const NodeLists participation = find_participation(economy.neighbors, economy.destinations);
    economy.update(step, participation);
  }));
}
