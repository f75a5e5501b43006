seed: 7
steps: 1e1
memory_limit: 2GiB
graph:
  file: line.csv
  weight: weight
  columns: {source: Source, target: 2}
  node_file: {file: nodes.csv, header: true}
destinations:
  type: set
  where: &plants {kind: generator}
  sources: {where: {<<: *plants, kind: consumer}}
  amount: {destination: output}
routing: {ties: random, endpoints: true}
model:
  name: 'static'
output:
  every: 5  # steps
  fields: [graph, nodes, paths]
