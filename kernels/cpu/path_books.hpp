// Entering the paths of `lowest` and `random` in a thread's Tally: one by one, or a tree of them at once.
#pragma once

#include <vector>

#include "kernels/cpu/groups.hpp"
#include "kernels/cpu/ledger.hpp"
#include "kernels/cpu/wave.hpp"

namespace simrun {

class PathBook {
 public:
  PathBook(const Ledger& ledger, const PairList& pairs, Tally& tally) : ledger_(ledger), pairs_(pairs), tally_(tally) {}

  void enter(Index pair, Index source, const std::vector<Step>& path, std::int64_t distance) {
    const Units amount = pairs_.amount(pair);
    Units* node_loads = tally_.node_loads.data();
    for (const Step step : path) {
      tally_.arc_loads.data()[step.arc] += amount;
      node_loads[step.node] += amount;
    }
    if (ledger_.options().endpoints) {
      node_loads[source] += amount;
    } else if (!path.empty()) {
      node_loads[path.back().node] -= amount;
    }
    ledger_.set_reached(pair, static_cast<Index>(path.size()), distance);
    if (ledger_.options().participation) log_visits(pair, source, path);
    if (ledger_.options().paths) log_arcs(pair, path);
  }

  void log_visits(Index pair, Index source, const std::vector<Step>& path) {
    const bool ends = ledger_.options().endpoints;
    const Offset steps = std::ssize(path) - (ends ? 0 : 1);
    if (steps <= 0 && !ends) return;
    Index* visits = tally_.visits.add(pair, steps + (ends ? 1 : 0));
    for (Offset i = 0; i < steps; ++i) visits[i] = path[i].node;
    if (ends) visits[steps] = source;
  }

  void log_arcs(Index pair, const std::vector<Step>& path) {
    Index* arcs = tally_.arcs.add(pair, std::ssize(path));
    for (const Step step : path) *arcs++ = step.arc;
  }

 private:
  const Ledger& ledger_;
  const PairList& pairs_;
  Tally& tally_;
};

// The `lowest` paths of a group form a tree around its root. Only the branches that lead to a goal are looked at,
// and each once, however many pairs use it.
class TreeBook {
 public:
  TreeBook(const Ledger& ledger, const PairList& pairs, Tally& tally, Groups::By root_is);

  static constexpr std::size_t kBytesForANode = 36;

  // `field` tells reaches(node), distance(node), and toward_root(node), the Step to the node's parent.
  // `reached` may list all nodes that it reaches, most of them after their parents.
  template <class Field>
  void enter(const Group& group, const Field& field, Span<const Index> reached = {}) {
    plant(group.root);
    // In this order each node adds one branch, which is quicker than an unforeseeable number for each goal.
    if (2 * Offset{group.size()} > reached.size() && !logs_tree_) {
      for (const Index node : reached) attach(node, field);
    }
    for (Index member = 0; member < group.size(); ++member) {
      const Index goal = group.goals[member];
      if (!field.reaches(goal)) continue;
      const Index pair = group.pair(member);
      Branch& branch = branches_.data()[attach(goal, field)];
      branch.ending += pairs_.amount(pair);
      ledger_.set_reached(pair, branch.depth, field.distance(goal));
      if (logs_pairs_) log_pair(pair, goal);
    }
    harvest(group);
  }

 private:
  struct Branch {
    Index node;
    Index arc;     // between the node and its parent
    Index parent;  // a place in branches_, before this one
    Index depth;
    Units ending;
    Units passing;  // kNone until a branch is found beyond this one
  };

  template <class Field>
  Index attach(Index goal, const Field& field) {
    Index* places = places_.data();
    Branch* branches = branches_.data();
    // The new branches wait at the far end of the array, until the tree is met and their order can be turned.
    Branch* const far_end = branches + branches_.size();
    Branch* waiting = far_end;
    Index node = goal;
    while (places[node] == kNone) {
      const Step step = field.toward_root(node);
      --waiting;
      waiting->node = node;
      waiting->arc = step.arc;
      node = step.node;
    }
    Index place = places[node];
    for (; waiting != far_end; ++waiting) {
      branches[size_] = {waiting->node, waiting->arc, place, branches[place].depth + 1, 0, kNone};
      place = places[branches[size_].node] = size_;
      ++size_;
    }
    return place;
  }

  void plant(Index root);
  void log_pair(Index pair, Index goal);
  void harvest(const Group& group);

  const Ledger& ledger_;
  const PairList& pairs_;
  Tally& tally_;
  PathBook book_;
  bool from_source_;
  bool logs_pairs_;
  bool logs_tree_;
  Buffer<Index> places_;  // by node
  Buffer<Branch> branches_;
  Index size_ = 0;
  std::vector<Step> path_;
};

}  // namespace simrun
