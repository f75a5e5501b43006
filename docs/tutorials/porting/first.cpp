#include <cstdio>
#include <simrun/path_finder.hpp>

int main() {
  const std::vector<std::vector<int>> neighbors{{1}, {0, 2}, {1, 3}, {2}};
  const std::vector<std::vector<int>> destinations{{2, 3}, {}, {0}, {2}};
  simrun::PathFinder finder;
  finder.route(neighbors, destinations);
  const std::vector<std::vector<int>> participation = finder.participation().to_vectors();
  std::printf("node 1 carries %zu agents; the first path has %zu nodes\n", participation[1].size(),
              finder.path(0, 0).size());
}
