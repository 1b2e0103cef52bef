# What is known of ARCHER2 without timing it. The built-in archer2 is this, fitted to benchmarks.
# It has as many groups as its workload needs; the whole machine is 5,860 nodes (assumed).
cutthrough: 1
description: ARCHER2 before calibration; use archer2
network: flow
machine:
  node:
    cores: 128                        # two 64-core EPYC 7742
    sockets: 2
    speed: 26 Gflop/s                 # assumed: 72% of a core's peak at 2.25 GHz
    memory: 256 GiB                   # assumed
    core_memory_bandwidth: 20 GB/s    # assumed
    cache: 512 MiB                    # two chips of 256 MiB
  link: {bandwidth: 200 Gb/s, latency: 20 ns}       # assumed, between switches
  host_link: {bandwidth: 100 Gb/s}    # Slingshot
  switch: {latency: 350 ns}           # assumed
  nic:
    stripe: 0                         # a rank keeps to one port, as the ping-pong's rate shows
    mtu: 4 KiB                        # assumed
  loopback: {bandwidth: 10 GB/s}      # assumed: one core's copying
  topology:
    kind: dragonfly
    hosts: auto
    most_hosts: 5860
    rails: 2
    switches_per_group: 16
    hosts_per_switch: 16              # 128 nodes of two ports in a group
    global_ports: 18                  # assumed: six cables to each other group of the whole machine
    global_link: {latency: 150 ns}    # assumed
  routing: adaptive                   # assumed: among minimal routes
