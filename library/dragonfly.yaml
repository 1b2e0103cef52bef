# A present-day dragonfly of 1,056 hosts. All values are assumed. Try --set routing=minimal or --set groups=9.
cutthrough: 1
description: A cluster on a dragonfly at 200 Gb/s, with adaptive routing
params:
  groups: 33
  routing: ugal
machine:
  node: {cores: 1, speed: 50 Gflop/s, memory: 256 GiB, memory_bandwidth: 200 GB/s, core_memory_bandwidth: 25 GB/s}
  loopback: {bandwidth: 10 GB/s}
  link: {bandwidth: 200 Gb/s, latency: 15 ns}
  switch: {latency: 300 ns, buffer: 64 KiB}
  nic: {mtu: 4 KiB}
  mpi: {eager_limit: 16 KiB}
  topology:
    kind: dragonfly
    groups: ${groups}
    switches_per_group: 8
    hosts_per_switch: 4
    global_ports: 4
    global_link: {latency: 150 ns}
  routing: ${routing}
