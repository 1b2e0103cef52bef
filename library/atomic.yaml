# Why ATOMIC, Myrinet's predecessor, gave programs far less than its 400 Mb/s: its interface had no DMA, and messages
# went through the IP stack. Only the link's rate is the designers'. Every other value is assumed, so this is an
# illustration. Take the two causes away one at a time:
#   --set stack=udp
#   --set stack=direct
#   --set transfer=dma
#   --set stack=direct --set transfer=dma
cutthrough: 1
description: How the IP stack and the lack of DMA held back Myrinet's predecessor
params:
  stack: tcp
  transfer: pio
machine:
  node: {speed: 10 Mflop/s, memory: 64 MiB, memory_bandwidth: 80 MB/s}     # a workstation of 1992
  loopback: {bandwidth: 20 MB/s}
  link: {bandwidth: 400 Mb/s, length: 5 m}
  switch: {latency: 200 ns, flow_control: stop-go}
  nic:
    mtu: 1500 B
    bus:                                            # SBus
      bandwidth: 55 MB/s
      setup: 2 us
      pio_bandwidth: 10 MB/s
      send: ${transfer}
      receive: ${transfer}
  stack: ${stack}
  stacks:
    direct: {send: 5 us, receive: 5 us, per_packet: 2 us}
    udp: {send: 60 us, receive: 60 us, per_packet: 80 us, per_byte: 60 ns/B, header: 28 B}
    tcp: {send: 80 us, receive: 80 us, per_packet: 130 us, per_byte: 100 ns/B, header: 40 B}
  topology: {kind: star, hosts: 2}
workload: {kind: ping-pong, size: 1 MiB}
