# A skeleton of AS-PCG, one of four programs that ran on HPVM. Only its kind of work is known: every figure is assumed.
# A 2-D problem, with a preconditioner that solves on each rank's own part.
cutthrough: 1
description: "A skeleton of AS-PCG: preconditioned conjugate gradients"
workload: {kind: cg, ranks: 128, grid: [1024, 1024], steps: 20, preconditioner: 40 flop}
