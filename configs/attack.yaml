# The five busiest nodes are removed in each step, until the network falls apart. See docs/models/attack.md.
steps: 20
graph:
  generator: {type: barabasi_albert, nodes: 500, m: 2}
destinations:
  type: all
routing:
  ties: split
model:
  name: attack
  by: load
  per_step: 5
