#include "sim/graph/generators.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/random.hpp"

namespace simrun {
namespace {

using GeneratorType = GeneratorSpec::Type;

Edge edge_between(std::int64_t from, std::int64_t to) {
  return {static_cast<std::int32_t>(from), static_cast<std::int32_t>(to)};
}

std::int64_t possible_edges(std::int64_t nodes, bool directed) { return nodes * (nodes - 1) / (directed ? 1 : 2); }

// Numbers the possible edges. Going round a ring by ever longer strides meets each undirected edge exactly once.
Edge possible_edge(std::int64_t number, std::int64_t nodes) {
  const std::int64_t from = number % nodes;
  return edge_between(from, (from + number / nodes + 1) % nodes);
}

// The first `count` possible edges: a path, a ring, a ring lattice or the complete graph.
void add_by_stride(std::int64_t nodes, std::int64_t count, std::vector<Edge>& edges) {
  for (std::int64_t number = 0; number < count; ++number) edges.push_back(possible_edge(number, nodes));
}

void add_grid(const GeneratorSpec& spec, std::vector<Edge>& edges) {
  for (std::int64_t node = 0; node < spec.nodes; ++node) {
    if (node % spec.width + 1 < spec.width) edges.push_back(edge_between(node, node + 1));
    if (node + spec.width < spec.nodes) edges.push_back(edge_between(node, node + spec.width));
  }
}

// Starts from a star of m + 1 nodes. A random end of a random edge is a node chosen in proportion to its degree.
void add_barabasi_albert(const GeneratorSpec& spec, const RandomStream& stream, std::vector<Edge>& edges) {
  constexpr std::int64_t kNodesAhead = 4;
  for (std::int64_t node = 1; node <= spec.m; ++node) edges.push_back(edge_between(node, 0));
  std::vector<std::int32_t> chosen_by(spec.nodes, 0);
  for (std::int64_t node = spec.m + 1; node < spec.nodes; ++node) {
    // The draws do not depend on the graph, so the edges that a later node will look at can be fetched now.
    Random ahead = stream.of(node + kNodesAhead);
    for (std::int64_t k = 0; k < spec.m && node + kNodesAhead < spec.nodes; ++k) {
      __builtin_prefetch(edges.data() + ahead.below(2 * (std::ssize(edges) + kNodesAhead * spec.m)) / 2);
    }
    Random random = stream.of(node);
    const std::int64_t earlier = std::ssize(edges);
    while (std::ssize(edges) < earlier + spec.m) {
      const std::int64_t end = random.below(2 * earlier);
      const std::int32_t other = end % 2 == 0 ? edges[end / 2].first : edges[end / 2].second;
      if (chosen_by[other] == node) continue;
      chosen_by[other] = static_cast<std::int32_t>(node);
      edges.push_back(edge_between(node, other));
    }
  }
}

// Ascending. Each round draws as many as are lacking, which at least halves their number if count <= range / 2.
std::vector<std::int64_t> distinct_draws(std::int64_t count, std::int64_t range, Random random) {
  std::vector<std::int64_t> drawn;
  drawn.reserve(count);
  while (std::ssize(drawn) < count) {
    const std::int64_t sorted = std::ssize(drawn);
    while (std::ssize(drawn) < count) drawn.push_back(random.below(range));
    std::sort(drawn.begin() + sorted, drawn.end());
    std::inplace_merge(drawn.begin(), drawn.begin() + sorted, drawn.end());
    drawn.erase(std::unique(drawn.begin(), drawn.end()), drawn.end());
  }
  return drawn;
}

// G(N, M): every set of `count` edges is equally likely. A dense graph draws the edges that it lacks.
void add_erdos_renyi(std::int64_t nodes, std::int64_t count, std::int64_t possible, Random random,
                     std::vector<Edge>& edges) {
  if (count <= possible / 2) {
    for (const std::int64_t number : distinct_draws(count, possible, random))
      edges.push_back(possible_edge(number, nodes));
    return;
  }
  const std::vector<std::int64_t> lacking = distinct_draws(possible - count, possible, random);
  auto next_lacking = lacking.begin();
  for (std::int64_t number = 0; number < possible; ++number) {
    if (next_lacking != lacking.end() && *next_lacking == number) {
      ++next_lacking;
    } else {
      edges.push_back(possible_edge(number, nodes));
    }
  }
}

// Moves the far end of each edge of a ring lattice, with probability p, to a node that is not yet a neighbour.
void rewire_lattice(const GeneratorSpec& spec, const RandomStream& stream, std::vector<Edge>& edges) {
  const std::int64_t nodes = spec.nodes;
  // Every edge stays in one of its first end's places, so finding one takes a look at `degree` places.
  const auto leads_to = [&](std::int64_t from, std::int64_t to) {
    for (std::int64_t place = from; place < std::ssize(edges); place += nodes) {
      if (edges[place].second == to) return true;
    }
    return false;
  };
  std::vector<std::int64_t> degrees(nodes, spec.degree);
  for (std::int64_t place = 0; place < std::ssize(edges); ++place) {
    auto& [from, to] = edges[place];
    Random random = stream.of(place);
    if (!random.chance(spec.p) || degrees[from] == nodes - 1) continue;
    std::int64_t other = from;
    while (other == from || leads_to(from, other) || leads_to(other, from)) other = random.below(nodes);
    --degrees[to];
    ++degrees[other];
    to = static_cast<std::int32_t>(other);
  }
}

}  // namespace

std::int64_t generated_edge_count(const GeneratorSpec& spec, bool directed) {
  const std::int64_t possible = possible_edges(spec.nodes, directed);
  switch (spec.type) {
    case GeneratorType::kBarabasiAlbert:
      return spec.m * (spec.nodes - spec.m);
    case GeneratorType::kErdosRenyi:
      return std::min<std::int64_t>(
          possible, std::llround(spec.mean_degree * static_cast<double>(spec.nodes) / (directed ? 1 : 2)));
    case GeneratorType::kWattsStrogatz:
      return spec.nodes * (spec.degree / 2);
    case GeneratorType::kGrid:
      return 2 * spec.nodes - spec.width - spec.height;
    case GeneratorType::kRing:
      return std::min(spec.nodes, possible);
    case GeneratorType::kPath:
    case GeneratorType::kStar:
      return spec.nodes - 1;
    case GeneratorType::kComplete:
      break;
  }
  return possible;
}

std::vector<Edge> generate_edges(const GeneratorSpec& spec, bool directed, std::uint64_t seed) {
  const RandomStream stream(seed, 0, "graph");
  const std::int64_t count = generated_edge_count(spec, directed);
  std::vector<Edge> edges;
  edges.reserve(count);
  if (spec.type == GeneratorType::kBarabasiAlbert) {
    add_barabasi_albert(spec, stream, edges);
  } else if (spec.type == GeneratorType::kErdosRenyi) {
    add_erdos_renyi(spec.nodes, count, possible_edges(spec.nodes, directed), stream.of(0), edges);
  } else if (spec.type == GeneratorType::kGrid) {
    add_grid(spec, edges);
  } else if (spec.type == GeneratorType::kStar) {
    for (std::int64_t node = 1; node < spec.nodes; ++node) edges.push_back(edge_between(0, node));
  } else {
    add_by_stride(spec.nodes, count, edges);
    if (spec.type == GeneratorType::kWattsStrogatz) rewire_lattice(spec, stream, edges);
  }
  return edges;
}

}  // namespace simrun
