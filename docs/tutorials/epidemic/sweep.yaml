steps: 60
graph:
  generator: {type: barabasi_albert, nodes: 1000, m: 3}
destinations: {type: random, count: 4}
model:
  source: sis.cpp
sweep:
  grid:
    model.infection: [0.01, 0.02, 0.05, 0.1, 0.2]
  replicates: 3
