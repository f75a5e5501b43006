// The CPU's routing methods. Each runs all searches through the Ledger, which completes the result.
#pragma once

#include "kernels/cpu/groups.hpp"
#include "kernels/cpu/ledger.hpp"

namespace simrun {

// `lowest`, with a search from each source.
void queue_from_sources(const PairList& pairs, const Groups& by_source, Ledger& ledger);
// `lowest` and `random`, with a search from each destination.
void queue_from_destinations(const PairList& pairs, const Groups& by_destination, Ledger& ledger);
// `split`.
void queue_split(const PairList& pairs, const Groups& by_source, Ledger& ledger);
void queue_split(const PairProduct& pairs, Ledger& ledger);

}  // namespace simrun
