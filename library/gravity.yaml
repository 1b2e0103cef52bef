# Work enough to keep the fastest card busy: cutthrough weigh gravity pc pc-gpu pc-fpga pc-structured-asic pc-asic
cutthrough: 1
description: The forces among a million stars, timed but not computed, on which to weigh kinds of chip
workload:
  kind: nbody
  method: direct
  particles: 1000000
  timing_only: true
  counted_flops: 38 flop              # assumed: the usual count, unless the machine's pipelines state their own
  host: {pair: 38 flop}               # assumed: a core reaches its peak in those flops
