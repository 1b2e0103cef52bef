# Every host of a 1,024-host cluster sends to others at random. With --set taper=3 the leaves' up links saturate.
cutthrough: 1
description: Latency under load on a fat tree of 1,024 hosts
include: fat-tree
params:
  load: 0.3
workload:
  kind: traffic
  pattern: uniform
  size: 4 KiB
  load: ${load}
  warmup: 20 us
  measure: 100 us
