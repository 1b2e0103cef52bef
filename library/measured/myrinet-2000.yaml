series:
  - title: latency
    source: Measured by Myricom, with GM 1.6.4 on PCI 64/66
    workload: "{kind: ping-pong, size: 0}"
    vary: [card]
    metric: one_way_s
    scale: 1e6
    unit: us
    fitted: each card's DMA set-up
    cases: [{at: [PCI64B], measured: 8.5}, {at: [PCI64C], measured: 6.7}]
  - title: rate one way
    source: Measured by Myricom, with GM 1.6.4 on PCI 64/66
    workload: "{kind: ping-pong, size: 1 MiB}"
    vary: [card]
    metric: bytes_per_s
    scale: 1e-6
    unit: MB/s
    fitted: nic.startup
    cases: [{at: [PCI64B], measured: 240}, {at: [PCI64C], measured: 246}]
  - title: rate both ways
    source: Measured by Myricom, with GM 1.6.4 on PCI 64/66
    workload: "{kind: ping-pong, size: 1 MiB, both_ways: true}"
    vary: [card]
    metric: bytes_per_s
    scale: 1e-6
    unit: MB/s
    fitted: switch.latency
    cases: [{at: [PCI64B], measured: 340}, {at: [PCI64C], measured: 421}]
