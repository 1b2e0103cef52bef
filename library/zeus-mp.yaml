# A skeleton of ZeusMP, one of four programs that ran on HPVM. Only its kind of work is known: every figure is assumed.
# A rank has 32^3 zones at 400 flops. Each of a step's ten sweeps swaps two layers of four fields.
cutthrough: 1
description: "A skeleton of ZeusMP: 3-D fluid dynamics"
workload: {kind: halo, ranks: 128, dimensions: 3, steps: 20, work: 1.3 Mflop, face: 64 KiB, allreduce: 8 B}
