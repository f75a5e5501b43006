// What the stages share: the network, the rule, and the report. It knows nothing of simrun.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

using NodeLists = std::vector<std::vector<int>>;

struct Economy {
  // Arguments: NODES STEPS [DEVICE]. The network is a ring with two random chords from each node.
  Economy(int argc, char** argv)
      : nodes(argc > 1 ? std::stoi(argv[1]) : 1000),
        steps(argc > 2 ? std::stoi(argv[2]) : 10),
        device(argc > 3 ? argv[3] : "auto"),
        neighbors(nodes),
        destinations(nodes),
        wealth(nodes) {
    std::mt19937 random(1);
    const auto other_than = [&](int node) { return static_cast<int>((node + 1 + random() % (nodes - 1)) % nodes); };
    for (int node = 0; node < nodes; ++node) {
      link(node, (node + 1) % nodes);
      for (int k = 0; k < 2; ++k) link(node, other_than(node));
      for (int k = 0; k < 8; ++k) destinations[node].push_back(other_than(node));
    }
  }

  // Keeps the lists ascending.
  void link(int a, int b) {
    if (std::binary_search(neighbors[a].begin(), neighbors[a].end(), b)) return;
    neighbors[a].insert(std::upper_bound(neighbors[a].begin(), neighbors[a].end(), b), b);
    neighbors[b].insert(std::upper_bound(neighbors[b].begin(), neighbors[b].end(), a), a);
  }

  // A node earns a toll from each agent that it carries. Every 50th step it links to the richest of them.
  template <class Participation>
  void update(int step, const Participation& participation) {
    for (int node = 0; node < nodes; ++node) {
      wealth[node] = wealth[node] / 2 + static_cast<double>(participation[node].size());
    }
    for (int node = step % 50; node < nodes; node += 50) {
      int richest = -1;
      for (const int agent : participation[node]) {
        if (richest < 0 || wealth[agent] > wealth[richest]) richest = agent;
      }
      if (richest >= 0) link(node, richest);
    }
  }

  // Calls do_step(0), do_step(1) and so on. Returns the median time of a call, in milliseconds.
  template <class Step>
  double run(const Step& do_step) const {
    std::vector<double> times;
    for (int step = 0; step < steps; ++step) {
      const auto start = std::chrono::steady_clock::now();
      do_step(step);
      times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return times.at(times.size() / 2);
  }

  void report(double step_ms) const {
    double checksum = 0;
    for (int node = 0; node < nodes; ++node) checksum += (node + 1) * wealth[node];
    std::printf("checksum %.17g, %.3f ms a step\n", checksum, step_ms);
  }

  int nodes, steps;
  std::string device;
  NodeLists neighbors, destinations;
  std::vector<double> wealth;
};
