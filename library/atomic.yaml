# ATOMIC, Myrinet's predecessor: workstations on a mesh of Mosaic routing chips. A packet crosses the mesh as a burst of
# 400 Mb/s (see atomic-mesh), but programs got far less: the interface had no DMA, and messages went through the IP
# stack. It could also deadlock (see atomic-deadlock). Only the bursts' rate is the designers' figure. The mesh's size
# and routing and every other value are assumed, so this is an illustration. Take the two causes away one at a time:
#   --set stack=udp
#   --set stack=direct
#   --set transfer=dma
#   --set stack=direct --set transfer=dma
cutthrough: 1
description: Myrinet's predecessor on its mesh of Mosaic chips, held back by the IP stack and by having no DMA
include: atomic-mesh
params:
  stack: tcp
  transfer: pio
machine:
  nic:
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
workload: {kind: ping-pong, size: 1 MiB}
