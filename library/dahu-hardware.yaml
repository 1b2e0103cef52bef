# What is known of Dahu (Grid'5000) without timing it. The built-in dahu is this, fitted to benchmarks.
cutthrough: 1
description: Dahu before calibration; use dahu
network: flow
machine:
  node:
    cores: 32                         # two 16-core Xeon Gold 6130
    sockets: 2
    memory: 192 GiB                   # assumed
    memory_bandwidth: 100 GB/s        # assumed: copies in twelve channels of DDR4
    core_memory_bandwidth: 12 GB/s    # assumed
    cache: 76 MiB                     # 1 MiB in each core, and 22 MiB in each chip
  link: {bandwidth: 100 Gb/s}         # Omni-Path
  nic: {mtu: 8 KiB}                   # assumed
  loopback: {latency: 0.4 us}         # assumed
  mpi:
    rendezvous: simgrid               # a handshake's time is in the pieces, which spares its events
    beside_compute: {from: 160 MB}    # where Tom Cornebize saw the bandwidth drop
  topology: {kind: star, hosts: 32}
