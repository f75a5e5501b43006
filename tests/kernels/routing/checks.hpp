// Routes a Problem through Router, and says where two outcomes first differ.
#pragma once

#include "kernels/routing/router.hpp"
#include "tests/kernels/routing/problems.hpp"

namespace simrun::test {

struct Routed : reference::Outcome {
  std::vector<Pair> listed;  // with `all` and list_pairs
  Offset pairs = 0;
  double weight_scale = 1;
  Offset lost_weights = 0;
  Method method = Method::automatic;
};

Routed route(Device& device, Router& router, const Problem& problem, const RouteOptions& options);
Routed route(Device& device, const Problem& problem, const RouteOptions& options);

// With every extra that the tie rule allows.
RouteOptions asking_everything(Ties ties, bool endpoints = false);

// Of what `options` asks for, a line for each result that differs by more than `tolerance`, relative to the
// expected value or to 1. Empty if none does.
std::string differences(const Routed& found, const reference::Outcome& expected, const Problem& problem,
                        const RouteOptions& options, double tolerance = 0);

// Forces every method in turn, with all extras and with fewer. Each must agree with the reference, and have the
// very bits of the CPU's queue method on one thread. Returns what does not, by method; empty if all is well.
std::string faults_of_all_methods(Device& device, const Problem& problem, Ties ties, bool endpoints = false);
std::string faults_under_all_rules(Device& device, const Problem& problem, bool endpoints = false);

}  // namespace simrun::test
