# The busiest node of a scale-free network fails, and its load overwhelms others. See docs/models/cascade.md.
graph:
  generator: {type: barabasi_albert, nodes: 1000, m: 2}
destinations:
  type: all
routing:
  ties: split
model:
  name: cascade
  tolerance: 0.2
  trigger: highest_load
output:
  every: 1
