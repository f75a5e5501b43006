# simrun 0.1.0 wrote run/ from this file. Neither is ever changed: later versions must open and resume that folder.
seed: 5
steps: 3
device: cpu
threads: 1
graph: {file: links.csv}
destinations: {type: random, count: 3}
model: {name: brokerage, rewire: 0.3, memory: 0.9, max_degree: 100}
output:
  every: 3
  fields: [graph, nodes, edges, pairs, paths, participation]
