# How much of a scale-free network survives the loss of one node? See cascade.md.
graph:
  generator: {type: barabasi_albert, nodes: 1000, m: 2}
destinations:
  type: all
routing:
  ties: split
model:
  name: cascade
output:
  every: 1
  fields: [graph, nodes, edges, participation]
sweep:
  grid:
    model.trigger: [highest_load, random]
    model.tolerance: {range: [0, 0.55, 0.05]}
  replicates: 10  # each on a graph of its own
