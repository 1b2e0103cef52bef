# metrics: gflops, interactions_per_s, the energies and their drift; for a tree, its median force error too.
cutthrough: 1
description: Gravity among 4,096 stars, by direct summation or a tree, with the interactions on the cards
workload: {kind: nbody, method: direct, particles: 4096, softening: 0.01, steps: 2}
