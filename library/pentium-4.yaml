# A PC to set beside merrimac: compare `run pentium-4 water` with `run merrimac water`.
cutthrough: 1
description: An assumed Pentium 4 PC
network: flow
machine:
  node:
    speed: 2.4 Gflop/s                # assumed: what a tuned force loop sustains, a flop in each cycle
    memory: 2 GB                      # assumed
    memory_bandwidth: 6.4 GB/s        # the peak of its front-side bus: 8 B at 800 MHz
    cache: 1 MiB                      # assumed
    power: 230 W                      # as Merrimac's authors state it
  loopback: {bandwidth: 3.2 GB/s}     # assumed: a copy reads and writes
  link: {bandwidth: 1 Gb/s, latency: 20 us}         # assumed
  nic: {mtu: 1500 B}                  # Ethernet's
  topology: {kind: star, hosts: 1}
