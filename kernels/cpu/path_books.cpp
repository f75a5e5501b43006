#include "kernels/cpu/path_books.hpp"

namespace simrun {

TreeBook::TreeBook(const Ledger& ledger, const PairList& pairs, Tally& tally, Groups::By root_is)
    : ledger_(ledger),
      pairs_(pairs),
      tally_(tally),
      book_(ledger, pairs, tally),
      from_source_(root_is == Groups::By::source),
      logs_pairs_(ledger.options().paths || (ledger.options().participation && !from_source_)),
      logs_tree_(ledger.options().participation && !logs_pairs_),
      places_(ledger.device()),
      branches_(ledger.device(), ledger.graph().out.nodes()) {
  places_.reset(branches_.size(), 0xFF);
}

void TreeBook::plant(Index root) {
  branches_.data()[0] = {root, kNone, kNone, 0, 0, kNone};
  places_.data()[root] = 0;
  size_ = 1;
}

void TreeBook::log_pair(Index pair, Index goal) {
  const Branch* branches = branches_.data();
  const Branch* branch = branches + places_.data()[goal];
  path_.resize(branch->depth);
  for (std::size_t i = 0; i < path_.size(); ++i, branch = branches + branch->parent) {
    if (from_source_) {
      path_[path_.size() - 1 - i] = {branch->node, branch->arc};
    } else {
      path_[i] = {branches[branch->parent].node, branch->arc};
    }
  }
  if (ledger_.options().participation) book_.log_visits(pair, from_source_ ? branches[0].node : goal, path_);
  if (ledger_.options().paths) book_.log_arcs(pair, path_);
}

void TreeBook::harvest(const Group& group) {
  const bool ends = ledger_.options().endpoints;
  Branch* branches = branches_.data();
  Units* node_loads = tally_.node_loads.data();
  Units* arc_loads = tally_.arc_loads.data();
  Offset passed = 0;
  for (Index place = size_ - 1; place > 0; --place) {
    const Branch& branch = branches[place];
    const Units passing = std::max<Units>(branch.passing, 0);
    const Units flow = passing + branch.ending;
    arc_loads[branch.arc] += flow;
    node_loads[branch.node] += ends ? flow : passing;
    branches[branch.parent].passing = std::max<Units>(branches[branch.parent].passing, 0) + flow;
    passed += branch.passing >= 0 ? 1 : 0;
    places_.data()[branch.node] = kNone;
  }
  places_.data()[group.root] = kNone;
  if (ends) node_loads[group.root] += std::max<Units>(branches[0].passing, 0) + branches[0].ending;

  const auto stays_home = [&] {
    return std::find(group.goals.begin(), group.goals.end(), group.root) != group.goals.end();
  };
  if (!logs_tree_ || (size_ == 1 && !stays_home())) return;
  Index* visits = tally_.visits.add(group.pair(0), ends ? size_ : passed);
  for (Index place = 0; place < size_; ++place) {
    if (ends || (place > 0 && branches[place].passing >= 0)) *visits++ = branches[place].node;
  }
}

}  // namespace simrun
