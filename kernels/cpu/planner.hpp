// Chooses how to search for a list of pairs, afresh for each request. It counts the work of a few trial searches
// rather than timing them, so that the same request always gets the same plan.
#pragma once

#include "kernels/cpu/groups.hpp"
#include "kernels/cpu/ledger.hpp"

namespace simrun {

struct Plan {
  Method method;
  Groups::By by;
  Groups groups;
};

Plan make_plan(const PairList& pairs, const Ledger& ledger);

}  // namespace simrun
