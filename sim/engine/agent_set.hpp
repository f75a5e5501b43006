// The mobile agents, in order of node and at each node in order of arrival.
#pragma once

#include "sim/engine/state_list.hpp"

namespace simrun {

struct AgentSet {
  void list_state(StateList& state);

  Device& device;
  std::int64_t next_id = 0;
  Buffer<std::int64_t> ids{device};
  Buffer<Index> nodes{device};
  Buffer<Index> offsets{device};  // follows from `nodes`, by index_agents; of no use while there is no agent
};

struct Regrouping {
  Buffer<Index> origins;  // each agent's former place; kNone for the newborn
  Buffer<Index> born;     // the places of the newborn
};

// `moves` is empty or holds, for each agent, a node, kStay or kGone. `births` holds the nodes of new agents.
// Any other value is reported in `signals`.
Regrouping regroup_agents(AgentSet& agents, Span<const Index> moves, Span<const Index> births, Index node_count,
                          detail::Signals* signals);

void index_agents(AgentSet& agents, Index node_count);

}  // namespace simrun
