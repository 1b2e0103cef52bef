# Frontier, at Oak Ridge. Each die of an MI250X is a GPU. It has as many groups as its workload needs.
# The node is as OLCF's user guide gives it, and the dragonfly as Glenn Lockwood's notes do.
# Latencies, the powers of all but the GPUs, and all prices are assumed.
cutthrough: 1
description: Frontier, with nodes of 8 MI250X dies on uneven direct links, and a Slingshot dragonfly
include: [mi250x]
network: flow
params:
  nodes: auto                         # as many as the workload needs
  node_network: 800 Gb/s              # four Slingshot 11 NICs of 200 Gb/s
machine:
  node:
    cores: 64
    speed: 25 Gflop/s                 # assumed
    memory: 512 GiB
    memory_bandwidth: 205 GB/s
    core_memory_bandwidth: 20 GB/s    # assumed
    cache: 256 MiB                    # assumed
    accelerator:
      cards: 8
      gpu:
        dgemm_efficiency: 32.5%       # fitted to HPL of June 2022, so it also stands for losses that the model leaves out
    power: 330 W
    idle_power: 130 W
    price: 8000 USD
  scale_up:
    direct: true
    link: {bandwidth: 50 GB/s, latency: 100 ns}
    pairs: {0-1: 4, 2-3: 4, 4-5: 4, 6-7: 4, 0-6: 2, 2-4: 2, 0-2: 1, 1-3: 1, 1-5: 1, 3-7: 1, 4-6: 1, 5-7: 1}
  link: {bandwidth: "${node_network / 4}", latency: 20 ns, price: 150 USD}  # copper, inside a group
  host_link: {latency: 600 ns, power: 25 W, price: 1200 USD}  # with the NIC and its PCIe crossing
  switch: {latency: 350 ns, power: 250 W, price: 15000 USD}
  nic: {mtu: 2 KiB, header: 62 B}     # assumed
  loopback: {bandwidth: 10 GB/s}      # assumed: one core's copying
  mpi: {eager_limit: 16 KiB}          # assumed
  topology:
    kind: dragonfly
    hosts: ${nodes}
    default_hosts: 8
    most_hosts: 9856
    rails: 4                          # on dies 1, 3, 5 and 7; each also serves the other die of its MI250X
    switches_per_group: 32
    hosts_per_switch: 16              # 128 nodes in a group
    global_ports: 10                  # gives the whole machine its 4 cables between each pair of groups
    spreads: true                     # Slingshot chooses each packet's route by the load
    global_link: {latency: 150 ns, power: 10 W, price: 900 USD}  # fibre
  routing: ugal                       # assumed: Slingshot takes detours round busy cables
  linear_algebra: {hide_column_communication: true}  # as rocHPL's split update does
