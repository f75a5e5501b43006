# Brokerage on a small world: agents pay the middlemen on their paths and rewire towards the richest, until hubs emerge.
#
#   simrun configs/model.yaml
#   simrun configs/model.yaml model.rewire=0.01 graph.generator.nodes=100000   # any key can be overridden
#
# docs/configuration.md describes every key, and `simrun models brokerage` the model's.

seed: 1
steps: 100
device: auto              # auto | cpu | cuda | cuda:1; the results are the same on each

graph:
  generator: {type: watts_strogatz, nodes: 10000, degree: 8, p: 0.05}
  # file: my_graph.gml    # in place of the generator; relative to this file

destinations:
  type: random            # random | all | set | file
  count: 8                # for each agent

routing:
  ties: lowest            # among equally short paths: lowest | random | split

model:
  name: brokerage
  rewire: 0.05            # the probability that an agent rewires in a step
  memory: 0.9             # the share of wealth that is kept from step to step
  max_degree: 100         # nobody links to a broker with this many edges

output:
  # dir: runs/first       # default: runs/model/<time>, with a link runs/model/latest
  every: 10               # steps between snapshots
  fields: [graph, nodes, edges, pairs, paths, participation]
