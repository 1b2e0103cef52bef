# A present-day cluster. All values are assumed. Try --set hosts=4096 or --set taper=3.
cutthrough: 1
description: A cluster on a fat tree of 32-port switches at 100 Gb/s
params:
  hosts: 1024
  taper: 1
machine:
  node: {cores: 1, speed: 50 Gflop/s, memory: 256 GiB, memory_bandwidth: 200 GB/s, core_memory_bandwidth: 25 GB/s}
  loopback: {bandwidth: 10 GB/s}
  link: {bandwidth: 100 Gb/s, latency: 50 ns}
  switch: {latency: 100 ns, flow_control: credit, buffer: 32 KiB}
  nic: {mtu: 4 KiB}
  mpi: {eager_limit: 16 KiB}
  topology:
    kind: fat-tree
    hosts: ${hosts}
    radix: 32
    taper: ${taper}
