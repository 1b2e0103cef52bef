# Two jobs share a tapered fat tree. In blocks each has a leaf to itself; --set placement=cyclic mixes them on both.
# metrics: each job's time_s, alone_s and slowdown.
cutthrough: 1
description: How placement lets two jobs slow each other
include: fat-tree
params:
  taper: 7
  placement: block
  job: {kind: collective, op: alltoall, size: 64 KiB, ranks: 28}
network: flow
machine:
  switch: {flow_control: null, buffer: null}
workload:
  kind: jobs
  placement: ${placement}
  jobs:
    a: ${job}
    b: ${job}
