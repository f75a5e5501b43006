# Agents on a ring with a few short cuts link to their richest brokers. See hubs.md.
steps: 100
graph:
  generator: {type: watts_strogatz, nodes: 1500, degree: 8, p: 0.05}
destinations:
  type: random
  count: 8
model:
  name: brokerage
output:
  every: 5
  fields: [graph, nodes, edges, participation]
