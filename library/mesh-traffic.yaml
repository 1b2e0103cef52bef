# Uniform traffic on an 8 x 8 wormhole mesh, set up as BookSim's router with a flit as 1 B and a cycle as 1 ns.
# It saturates near load 0.25. Try:
#   --set load=0.22
#   --set workload.pattern=transpose
#   --set 'machine.topology={kind: torus, shape: [8, 8]}' --set machine.switch.virtual_channels=4
cutthrough: 1
description: Latency under load on an 8 x 8 mesh
params:
  load: 0.1
machine:
  link: {bandwidth: 1 GB/s, latency: 1 ns}
  switch: {latency: 3 ns, gap: 1 ns, flow_control: credit, buffer: 8 B}
  topology: {kind: mesh, shape: [8, 8]}
workload:
  kind: traffic
  pattern: uniform
  include_self: true
  size: 16 B
  load: ${load}
  warmup: 10 us
  measure: 30 us
