# A sketch of a Cray T3E-900, to set beside hpvm. Every value is assumed.
cutthrough: 1
description: An assumed Cray T3E of 128 processors on a 3-D torus, at an assumed price
network: flow
machine:
  node:
    speed: 900 Mflop/s                              # the peak, as hpvm's is
    memory: 256 MB
    memory_bandwidth: 600 MB/s
    price: 45000 USD                                # assumed for 1998 and fitted as hpvm's is, with the node's share of the network and cabinets
  loopback: {bandwidth: 300 MB/s}
  link: {bandwidth: 480 MB/s, latency: 20 ns}
  host_link: {bandwidth: 320 MB/s}
  switch: {latency: 40 ns}
  nic: {mtu: 4 KiB}                                 # far above the real packets, which would be slow to simulate
  mpi: {send_overhead: 6 us, receive_overhead: 6 us}
  topology: {kind: torus, shape: [8, 4, 4]}
