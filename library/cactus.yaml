# A skeleton of Cactus, one of four programs that ran on HPVM. Only its kind of work is known: every figure is assumed.
# A rank has 32^3 points at 4,000 flops, and swaps one layer of 50 fields.
cutthrough: 1
description: "A skeleton of Cactus: 3-D relativity"
workload: {kind: halo, ranks: 128, dimensions: 3, steps: 5, work: 131 Mflop, face: 400 KiB}
