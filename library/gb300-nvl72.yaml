# GB300 NVL72 racks of 135 kW on XDR InfiniBand. A node is a tray, and 18 fill a rack. Try --set nodes=36.
# GPUs, links and NIC rates are NVIDIA's figures. Latencies, the split of the power and all prices are assumed.
cutthrough: 1
description: Racks of 72 GB300 GPUs on one NVLink switch, joined by a rail-optimised fat tree
include: [gb300]
network: flow
params:
  nodes: auto                         # as many as the workload needs
  node_network: 3200 Gb/s             # a NIC of 800 Gb/s for each GPU
  taper: 1
machine:
  node:
    cores: 144                        # assumed: two Grace CPUs
    sockets: 2
    speed: 35 Gflop/s                 # assumed
    memory: 960 GB                    # assumed
    memory_bandwidth: 770 GB/s        # assumed
    core_memory_bandwidth: 20 GB/s    # assumed
    accelerator: {cards: 4}
    power: 1260 W                     # what the other parts leave of the total
    idle_power: 500 W
    price: 15000 USD
  scale_up:
    hosts: 18
    link: {bandwidth: 900 GB/s, latency: 250 ns}  # 18 NVLinks of 50 GB/s
    reduces: true
    switch: {power: 7200 W, price: 250000 USD}
  link: {bandwidth: "${node_network / 4}", latency: 150 ns, power: 30 W, price: 2400 USD}  # 30 m of fibre, with its transceivers
  host_link: {latency: 500 ns, power: 60 W, price: 4000 USD}  # with the NIC and its PCIe crossing
  switch: {latency: 130 ns, power: 2900 W, price: 110000 USD}
  nic: {mtu: 4 KiB, header: 30 B}     # assumed: InfiniBand's largest MTU, and its headers and CRCs
  loopback: {bandwidth: 10 GB/s}      # assumed: one core's copying
  mpi: {eager_limit: 16 KiB}          # assumed
  nccl:                               # assumed: as fitted on dgx-b200
    channels: 32                      # assumed
    startup: 7.9 us
    step: 0.62 us
    channel_rate: 39.5 GB/s
    exchange_rate: 24 GB/s
    nvls_efficiency: 0.57
  topology:
    kind: fat-tree
    hosts: ${nodes}
    default_hosts: 18
    rails: 4
    radix: 144                        # assumed
    rail_optimised: true
    taper: ${taper}
