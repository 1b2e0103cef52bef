# DGX B200 nodes of 14.3 kW on NDR InfiniBand. Try --set nodes=64 or --set taper=2.
# GPUs, links and NIC rates are NVIDIA's figures. Latencies, the split of the power and all prices are assumed.
cutthrough: 1
description: DGX nodes of 8 B200 GPUs, on a rail-optimised fat tree
include: [b200]
network: flow
params:
  nodes: auto                         # as many as the workload needs
  node_network: 3200 Gb/s             # a NIC of 400 Gb/s for each GPU
  taper: 1
machine:
  node:
    cores: 112                        # assumed: two Xeon 8570
    sockets: 2
    speed: 47 Gflop/s                 # assumed
    memory: 2 TiB                     # assumed
    memory_bandwidth: 570 GB/s        # assumed
    core_memory_bandwidth: 20 GB/s    # assumed
    accelerator: {cards: 8}
    power: 5380 W                     # what the other parts leave of the total
    idle_power: 1600 W
    price: 60000 USD
  scale_up:
    link: {bandwidth: 900 GB/s, latency: 250 ns}  # 18 NVLinks of 50 GB/s
    reduces: true
    switch: {power: 600 W, price: 24000 USD}
  link: {bandwidth: "${node_network / 8}", latency: 150 ns, power: 17 W, price: 1400 USD}  # 30 m of fibre, with its transceivers
  host_link: {latency: 500 ns, power: 40 W, price: 2600 USD}  # with the NIC and its PCIe crossing
  switch: {latency: 130 ns, power: 750 W, price: 30000 USD}
  nic: {mtu: 4 KiB, header: 30 B}     # assumed: InfiniBand's largest MTU, and its headers and CRCs
  loopback: {bandwidth: 10 GB/s}      # assumed: one core's copying
  mpi: {eager_limit: 16 KiB}          # assumed
  nccl:                               # fitted to nccl-tests in one node
    channels: 32                      # assumed
    startup: 7.9 us
    step: 0.62 us
    channel_rate: 39.5 GB/s
    exchange_rate: 24 GB/s
    nvls_efficiency: 0.57
  topology:
    kind: fat-tree
    hosts: ${nodes}
    default_hosts: 8
    rails: 8
    radix: 64                         # 32 nodes on 8 leaves
    rail_optimised: true
    taper: ${taper}
