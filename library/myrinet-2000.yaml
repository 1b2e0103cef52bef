# Myrinet-2000 with GM 1.6.4 on PCI 64/66. Choose the interface with --set card=PCI64B or PCI64C.
# Myricom measured:   latency   one way    both ways
#            PCI64B   8.5 us    240 MB/s   340 MB/s
#            PCI64C   6.7 us    246 MB/s   421 MB/s
cutthrough: 1
description: Myrinet-2000 with GM on PCI 64/66, on 16-port switches
params:
  hosts: 16
  card: PCI64C
  dma_setup: {PCI64B: 3.57 us, PCI64C: 2.67 us}     # fitted, each to its card's latency
machine:
  node: {speed: 2 Gflop/s, memory: 2 GB, memory_bandwidth: 1.6 GB/s}        # assumed: a PC of 2002
  loopback: {bandwidth: 800 MB/s}                   # assumed
  link: {bandwidth: 250 MB/s, medium: fibre, length: 10 m}    # the length is assumed
  switch:
    latency: 300 ns                                 # fitted, loosely, to the two rates both ways
    flow_control: stop-go
    reset_after: 50 ms                              # assumed
  myrinet: {ports: relative, type: 0x0008}
  nic:
    mtu: 4096 B                                     # GM's
    header: 24 B                                    # GM's
    startup: 300 ns                                 # fitted to the two one-way rates
    memory: 1 MiB                                   # assumed
    bus:
      bandwidth: 533 MB/s                           # 64 bits at 66 MHz
      setup: ${dma_setup[card]}
    reliable: {}                                    # GM resends; the timeout and window are assumed
  stack: direct
  stacks:
    direct: {send: 0.27 us, receive: 0.27 us}       # GM's 0.54 us a message, assumed to be split evenly
    udp: {send: 8 us, receive: 8 us, per_packet: 3 us, per_byte: 2 ns/B, header: 42 B}     # assumed
    tcp: {send: 11 us, receive: 11 us, per_packet: 6 us, per_byte: 2.5 ns/B, header: 54 B} # assumed
  topology:
    kind: fat-tree
    hosts: ${hosts}
    radix: 16
