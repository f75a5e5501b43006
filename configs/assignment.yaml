# The morning hour in an invented town with two bridges. See docs/models/assignment.md.
steps: 1000
graph:
  file: data/town_roads.csv
  directed: true
destinations:
  type: file
  file: data/town_trips.csv
model:
  name: assignment
  gap: 1.0e-5
  select: [[market, station]]  # keep each pair's flow on the old bridge, eastwards
output:
  every: 0
  fields: [graph, nodes, edges, pairs]
