// The changes that a model has asked for, and how they are made on the device.
#pragma once

#include "sim/engine/device_graph.hpp"
#include "sim/model/step_host.hpp"

namespace simrun {

struct EditQueue {
  explicit EditQueue(const DeviceGraph& graph);

  void list_state(StateList& state);

  Device& device;
  // Rules set these flags; the two bools say whether any is set.
  Buffer<std::uint8_t> node_removals{device};
  Buffer<std::uint8_t> node_returns{device};
  Buffer<std::uint8_t> edge_removals{device};
  bool nodes_marked = false;
  bool edges_marked = false;

  Index joining = 0;
  Buffer<Index> link_tails{device};
  Buffer<Index> link_heads{device};
  Buffer<double> link_weights{device};
  bool reweighted = false;
  Buffer<double> weights{device};  // by present edge, if reweighted
};

// Leaves out each Link{}, and reports in `signals` an end that is not below `nodes` and a weight that cannot be one.
void queue_links(EditQueue& queue, Span<const Link> links, Index nodes, detail::Signals* signals);

// Makes the edits and empties the queue. Returns whether the list of edges was made anew; `edge_origins` then holds
// each edge's former place, or kNone for an added one.
bool apply_edits(EditQueue& queue, DeviceGraph& graph, Buffer<Index>& edge_origins);

}  // namespace simrun
