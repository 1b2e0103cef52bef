# HPVM: 96 two-processor nodes on a Myrinet fat tree of 8-port switches. Its builders give 56 Gflop/s, 45 GB, 1.6 GB/s
# across the bisection, and for MPI 13 us and 84 MB/s.
#
# Every price is assumed, and fitted to the builders' claim that it was much better than a supercomputer's; they give no figure.
# So this comparison illustrates that claim, and does not test it:
#   cutthrough weigh cactus hpvm t3e origin-2000 --network flow
#
# The cabling is assumed, to fit those facts: four pods of 24 nodes have five cables up each, so ten cross the bisection.
cutthrough: 1
description: The HPVM cluster of 96 two-processor nodes on Myrinet, at assumed prices
machine:
  node:
    cores: 2
    speed: ${56 Gflop/s / 192}
    memory: ${45 GB / 96}
    memory_bandwidth: 400 MB/s                      # assumed: three quarters of a 66 MHz bus's peak
    core_memory_bandwidth: 300 MB/s                 # assumed
    price: 6000 USD                                 # assumed: a PC of 1998 and its Myrinet interface
  link: {bandwidth: 160 MB/s, length: 5 m, price: 100 USD}    # assumed
  switch: {latency: 150 ns, flow_control: stop-go, buffer: 80 B, stop_at: 56 B, go_at: 40 B, price: 2000 USD}   # assumed
  myrinet: {ports: relative}
  nic:
    mtu: 2 KiB                                      # assumed
    header: 16 B                                    # assumed
    startup: 1 us                                   # assumed
    bus:
      bandwidth: 133 MB/s                           # assumed: PCI, 32 bits at 33 MHz
      setup: 2 us                                   # assumed
      send: pio                                     # assumed
      pio_bandwidth: 84.3 MB/s                      # fitted to 84 MB/s
  mpi: {send_overhead: 4.83 us, receive_overhead: 4.83 us}    # fitted to 13 us
  loopback: {bandwidth: 80 MB/s}                    # assumed: two copies in memory
  modules:
    pod:
      hosts: ["n[0-23]"]
      switches: {"leaf[0-3]": 8, "mid[0-1]": 8}
      cables:
        - n[0-23] -- leaf[0-3]:[0-5]
        - leaf[0-3]:6 -- mid0:[0-3]
        - leaf[0-3]:7 -- mid1:[0-3]
      ports: {"up[0-4]": "mid0:[4-6],mid1:[4-5]"}
  topology:
    kind: wired
    parts: {"p[0-3]": pod}
    switches: {"top[0-2]": 8}
    cables:
      - p[0-3]:up[0-1] -- top0:[0-7]
      - p[0-3]:up2 -- top2:[0-3]
      - p[0-3]:up[3-4] -- top1:[0-7]
