# DGX A100 nodes of 6.5 kW on HDR InfiniBand. Try --set nodes=64 or --set taper=2.
# GPUs, links and NIC rates are NVIDIA's figures. Latencies, the split of the power and all prices are assumed.
cutthrough: 1
description: DGX nodes of 8 A100 GPUs with 80 GB, on a rail-optimised fat tree
include: [a100]
network: flow
params:
  nodes: auto                         # as many as the workload needs
  node_network: 1600 Gb/s             # a NIC of 200 Gb/s for each GPU
  taper: 1
machine:
  node:
    cores: 128                        # assumed: two EPYC 7742
    sockets: 2
    speed: 26 Gflop/s                 # assumed
    memory: 2 TiB                     # assumed
    memory_bandwidth: 330 GB/s        # assumed
    core_memory_bandwidth: 20 GB/s    # assumed
    accelerator: {cards: 8}
    power: 2800 W                     # what the other parts leave of the total
    idle_power: 1000 W
    price: 45000 USD
  scale_up:
    link: {bandwidth: 300 GB/s, latency: 250 ns}  # 12 NVLinks of 25 GB/s
    reduces: false
    switch: {power: 300 W, price: 12000 USD}
  link: {bandwidth: "${node_network / 8}", latency: 150 ns, power: 10 W, price: 900 USD}  # 30 m of fibre, with its transceivers
  host_link: {latency: 500 ns, power: 25 W, price: 1600 USD}  # with the NIC and its PCIe crossing
  switch: {latency: 130 ns, power: 350 W, price: 18000 USD}
  nic: {mtu: 4 KiB, header: 30 B}     # assumed: InfiniBand's largest MTU, and its headers and CRCs
  loopback: {bandwidth: 10 GB/s}      # assumed: one core's copying
  mpi: {eager_limit: 16 KiB}          # assumed
  nccl:                               # fitted to nccl-tests in one node
    startup: 9.6 us
    step: 0.19 us
    channel_rate: 20.5 GB/s
    exchange_rate: 15.5 GB/s
    link_efficiency: 0.78
  topology:
    kind: fat-tree
    hosts: ${nodes}
    default_hosts: 8
    rails: 8
    radix: 40                         # assumed: 20 nodes on 8 leaves
    rail_optimised: true
    taper: ${taper}
