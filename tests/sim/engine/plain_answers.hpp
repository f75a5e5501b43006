// A snapshot as the reference takes it, and plain answers to hold it against.
#pragma once

#include <cmath>
#include <map>
#include <utility>

#include "tests/sim/engine/experiment.hpp"

namespace simrun::test {

// The arrays of one snapshot, or else of run.h5, as doubles.
class Arrays {
 public:
  explicit Arrays(Experiment& run) : snapshot_(run.snapshot()), inputs_(run.simulation.describe_inputs()) {}

  bool has(const std::string& path) const { return snapshot_.find(path) != nullptr; }

  const std::vector<double>& operator[](const std::string& path) {
    const auto [place, is_new] = read_.try_emplace(path);
    const Array* array = has(path) ? snapshot_.find(path) : inputs_.find(path);
    if (array == nullptr) throw std::out_of_range(path);
    if (!is_new) return place->second;
    visit_type(array->type, [&, values = &place->second](auto zero) {
      const auto* first = static_cast<const decltype(zero)*>(array->data);
      values->assign(first, first + array->size);
    });
    return place->second;
  }

  // With no name, by hops.
  reference::Network network(const std::string& weights = "") {
    const std::vector<double>& offsets = (*this)["graph/offsets"];
    reference::Network network(static_cast<int>(offsets.size()) - 1, true);
    network.weighted = !weights.empty();
    for (int node = 0; node < network.nodes(); ++node) {
      for (auto arc = static_cast<int>(offsets[node]); arc < offsets[node + 1]; ++arc) {
        network.out[node].push_back({static_cast<int>((*this)["graph/targets"][arc]),
                                     weights.empty() ? 1 : (*this)[weights][arc],
                                     has("graph/weights") && std::isinf((*this)["graph/weights"][arc])});
      }
    }
    return network;
  }

  std::vector<reference::Pair> pairs(const std::string& amounts = "pairs/amount") {
    std::vector<reference::Pair> pairs;
    for (std::size_t i = 0; i < (*this)["pairs/source"].size(); ++i) {
      pairs.push_back({static_cast<int>((*this)["pairs/source"][i]), static_cast<int>((*this)["pairs/destination"][i]),
                       (*this)[amounts][i]});
    }
    return pairs;
  }

 private:
  ArrayFile snapshot_, inputs_;
  std::map<std::string, std::vector<double>> read_;
};

template <class Visit>
void each_arc(reference::Network& network, const Visit& visit) {
  int number = 0;
  for (int node = 0; node < network.nodes(); ++node) {
    for (reference::Arc& arc : network.out[node]) visit(number++, node, arc);
  }
}

// Bellman and Ford.
inline std::vector<double> costs_from(reference::Network network, int source, double limit) {
  std::vector<double> costs(network.nodes(), HUGE_VAL);
  costs[source] = 0;
  for (bool changed = true; std::exchange(changed, false);) {
    each_arc(network, [&](int, int tail, const reference::Arc& arc) {
      const double cost = costs[tail] + (network.weighted ? arc.weight : 1);
      if (arc.closed || cost > limit || cost >= costs[arc.to]) return;
      costs[arc.to] = cost;
      changed = true;
    });
  }
  return costs;
}

// Returns the member that each reaches, or -1; such a pair is sent to some node that it cannot reach.
inline std::vector<double> aim_at_nearest(const reference::Network& network, const std::vector<double>& is_member,
                                          double limit, std::vector<reference::Pair>& pairs) {
  std::vector<double> reached;
  for (reference::Pair& pair : pairs) {
    const std::vector<double> costs = costs_from(network, pair.source, limit);
    int best = -1;
    for (int node = 0; node < network.nodes(); ++node) {
      if (is_member[node] != 0 && (best < 0 || costs[node] < costs[best])) best = node;
    }
    reached.push_back(std::isinf(costs.at(best)) ? -1 : best);
    pair.destination = best;
  }
  return reached;
}

}  // namespace simrun::test
