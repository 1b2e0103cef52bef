# ATOMIC's mesh of Mosaic routing chips, with no bus and no protocol stack on the way to it; atomic adds those. A burst of
# packets goes from one interface's memory to another's and back at 400 Mb/s, which is 50 MB/s. Only that rate is the
# designers' figure. The mesh's size and routing and every other value are assumed.
cutthrough: 1
description: A burst of 400 Mb/s across ATOMIC's mesh of Mosaic chips
machine:
  node: {speed: 10 Mflop/s, memory: 64 MiB, memory_bandwidth: 80 MB/s}     # a workstation of 1992
  loopback: {bandwidth: 20 MB/s}
  link: {bandwidth: 400 Mb/s, length: 5 m}
  switch: {latency: 200 ns, flow_control: stop-go}  # a Mosaic chip's router
  nic: {mtu: 1500 B}
  # Each chip has a host interface on port 0, and its neighbours along +x, -x, +y and -y on ports 1 to 4.
  # Routes go along x and then along y, which needs no virtual channels.
  topology: {kind: mesh, shape: [4, 4]}
workload: {kind: ping-pong, size: 64 KiB}
