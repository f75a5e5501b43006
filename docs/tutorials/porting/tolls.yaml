# The graph serves `simrun tolls.yaml`; stage3 brings its own.
graph:
  generator: {type: watts_strogatz, nodes: 1000, degree: 6, p: 0.5}
model:
  library: libtolls.so
