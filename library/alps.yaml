# The GH200 nodes of Alps, at CSCS, whose documentation gives the counts. It has as many groups as its workload needs.
# Latencies, the powers of all but the GPUs, and all prices are assumed.
cutthrough: 1
description: Alps, with nodes of 4 GH200 on direct links, and a Slingshot dragonfly
include: [gh200]
network: flow
params:
  nodes: auto                         # as many as the workload needs
  node_network: 800 Gb/s              # four Slingshot 11 NICs of 200 Gb/s
machine:
  node:
    cores: 288                        # assumed: four Grace CPUs
    sockets: 4
    speed: 35 Gflop/s                 # assumed
    memory: 480 GB                    # assumed
    memory_bandwidth: 1800 GB/s       # assumed
    core_memory_bandwidth: 20 GB/s    # assumed
    accelerator: {cards: 4}
    power: 400 W                      # what the GPUs leave of the 660 W that each GH200 is allowed
    idle_power: 250 W
    price: 20000 USD
  scale_up:
    direct: true
    link: {bandwidth: 150 GB/s, latency: 100 ns}  # assumed: 6 NVLinks of 25 GB/s to each other GPU
  link: {bandwidth: "${node_network / 4}", latency: 20 ns, price: 150 USD}  # copper, inside a group
  host_link: {latency: 600 ns, power: 25 W, price: 1200 USD}  # with the NIC and its PCIe crossing
  switch: {latency: 350 ns, power: 250 W, price: 15000 USD}
  nic: {mtu: 2 KiB, header: 62 B}     # assumed
  loopback: {bandwidth: 10 GB/s}      # assumed: one core's copying
  mpi: {eager_limit: 16 KiB}          # assumed
  nccl:                               # fitted to nccl-tests on 1, 2 and 64 nodes, with the plugin aws-ofi-nccl 1.13
    startup: 3.5 us
    network_step: 4.6 us
    network_gap: 16 us
    nic_efficiency: 0.935
    ll_network_rate: 0.75 GB/s
    ll128_over_network: false         # assumed: the NICs hang on the CPUs
  topology:
    kind: dragonfly
    hosts: ${nodes}
    default_hosts: 8
    most_hosts: 2688
    rails: 4
    switches_per_group: 28            # assumed: a group is a cabinet of 112 nodes
    hosts_per_switch: 16
    global_ports: 10                  # assumed, as on Frontier
    spreads: true                     # Slingshot chooses each packet's route by the load
    global_link: {latency: 150 ns, power: 10 W, price: 900 USD}  # fibre
  routing: adaptive                   # assumed
