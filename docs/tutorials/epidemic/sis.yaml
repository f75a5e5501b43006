steps: 60
graph:
  generator: {type: barabasi_albert, nodes: 1000, m: 3}
destinations: {type: random, count: 4}
model:
  source: sis.cpp
