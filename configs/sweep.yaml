# How rewiring and the number of destinations shape brokerage: 8 points, each on the same 5 random graphs.
#   simrun configs/sweep.yaml
seed: 1
steps: 20
graph:
  generator: {type: watts_strogatz, nodes: 200, degree: 4, p: 0.1}
destinations:
  type: random
model:
  name: brokerage
sweep:
  grid:
    model.rewire: [0.01, 0.05]
    destinations.count: {range: [2, 10, 2]}
  replicates: 5
