graph: {generator: {type: watts_strogatz, nodes: 20, degree: 4, p: 0.1}}
destinations: {count: 2}
sweep:
  grid:
    graph.generator.p:
      - 0.1
      - 0.2
