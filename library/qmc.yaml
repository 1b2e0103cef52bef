# A skeleton of QMC, one of four programs that ran on HPVM. Only its kind of work is known: every figure is assumed.
# Long walks, short sums, and a few walkers moved after each.
cutthrough: 1
description: "A skeleton of QMC: quantum Monte Carlo"
workload: {kind: monte-carlo, ranks: 128, steps: 5, work: 500 Mflop, spread: 2%, walkers: 20 kB}
