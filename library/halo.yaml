# A periodic 3-D stencil on every core of the machine, with a small allreduce in each step. All values are assumed.
# metrics: step_s.
cutthrough: 1
description: Ten steps of a 3-D halo exchange
workload: {kind: halo, dimensions: 3, steps: 10, work: 50 Mflop, face: 128 KiB, allreduce: 8 B}
