# metrics: pairs, the energies, words_per_iteration, arithmetic_intensity, useful_gflops, total_gflops.
cutthrough: 1
description: The forces among 900 molecules of water, as a stream program
workload: {kind: stream-md, variant: variable, molecules: 900, cutoff: 1 nm}
