# It runs on the first p x q ranks. bcast, depth and swap have HPL.dat's codes.
# metrics: gflops, efficiency.
cutthrough: 1
description: HPL, the Linpack benchmark, on the squarest grid that fills the machine
workload: {kind: hpl, n: 50000, nb: 128, bcast: 2, depth: 1, swap: 0}
