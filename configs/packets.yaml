# More packets than the hubs can pass on; with model.beta=1 they go round the hubs, and the queues stay short.
# See docs/models/packets.md.
steps: 1000
graph:
  generator: {type: barabasi_albert, nodes: 200, m: 3}
model:
  name: packets
  rate: 10
output:
  every: 100
