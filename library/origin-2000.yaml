# A sketch of an SGI Origin 2000, to set beside hpvm. Every value is assumed.
cutthrough: 1
description: An assumed SGI Origin 2000 of 128 processors on a hypercube, at an assumed price
network: flow
machine:
  node:
    cores: 2
    speed: 500 Mflop/s                              # the peak, as hpvm's is
    memory: 1 GB
    memory_bandwidth: 600 MB/s
    core_memory_bandwidth: 400 MB/s
    price: 60000 USD                                # assumed for 1998 and fitted as hpvm's is, with the node's share of the network and cabinets
  link: {bandwidth: 680 MB/s, latency: 20 ns}
  host_link: {bandwidth: 300 MB/s}                  # what MPI's copies leave of it
  switch: {latency: 50 ns}
  nic: {mtu: 4 KiB}                                 # far above the real packets, which would be slow to simulate
  mpi: {send_overhead: 5 us, receive_overhead: 5 us}
  loopback: {bandwidth: 150 MB/s}
  topology: {kind: hyperx, shape: [2, 2, 2, 2, 2], hosts_per_switch: 2}
