# The morning traffic of the town that make_town.py writes, at equilibrium. See road-closure.md.
steps: 10000  # it stops as soon as it has converged
graph:
  file: ../../runs/town/roads.csv
  node_file: ../../runs/town/junctions.csv
  directed: true
destinations:
  type: file
  file: ../../runs/town/trips.csv
model:
  name: assignment
  gap: 1.0e-5
  select: [[old_west, old_east], [old_east, old_west]]  # keep each pair's flow on the old bridge
output:
  every: 0
  fields: [graph, nodes, edges, pairs]
