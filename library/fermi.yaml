# Hosts of 2010 with Nvidia's Fermi, for comparison with grape-dr. One card a host is like Tianhe-1A, and
# --set cards=3 like Tsubame 2.0. Only the card's peak, power and DGEMM rate are published figures; the rest is assumed or fitted.
cutthrough: 1
description: assumed hosts with Fermi GPUs, from one to a cluster
network: flow
params:
  hosts: auto
  cards: 1
machine:
  ranks_per_host: 1
  node:
    cores: 12                         # two six-core Xeons at 2.93 GHz
    speed: 11.72 Gflop/s
    memory: 48 GB
    memory_bandwidth: 32 GB/s         # half the peak of six channels of DDR3-1333
    core_memory_bandwidth: 8 GB/s
    cache: 24 MiB
    cache_line: 64 B
    dgemm: {efficiency: 95%}
    power: 350 W
    accelerator:
      cards: ${cards}
      generic:
        peak: 515 Gflop/s
        memory_bandwidth: 120 GB/s
        dgemm_efficiency: 58.5%       # fitted, to DGEMM's 300 Gflop/s
        kernel_efficiency: 50%
      memory: 3 GB
      bus: {bandwidth: 6 GB/s, host_limit: 12 GB/s, setup: 10 us}     # PCIe x16 Gen 2
      power: 250 W
  linear_algebra:
    threads: 12
    hide_a: true
    host_helps: true                  # fitted: turned on with Tianhe-1A's speed-up of 2.83 in view
    solve_as_dgemm: true
    contiguous_rows: true
    transposed_panels: true
    hide_row_communication: true
    hide_column_communication: true
  loopback: {bandwidth: 5 GB/s}
  link: {bandwidth: 32 Gb/s, latency: 500 ns}       # 4x QDR InfiniBand
  switch: {latency: 200 ns}
  nic: {mtu: 4 KiB}
  mpi: {eager_limit: 12 KiB, send_overhead: 300 ns, receive_overhead: 300 ns}
  topology: {kind: star, hosts: "${hosts}", default_hosts: 1}
