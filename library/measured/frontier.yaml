# Frontier's first entry in the TOP500 list, of June 2022. Both figures come from one run of 73,984 ranks, which takes minutes to sample.
series:
  - title: HPL on 9,248 nodes
    source: Measured by OLCF for the TOP500 list of June 2022
    fitted: the dies' DGEMM rate
    caveat: the block size, the grid and the algorithms are assumed
    workload: &hpl "{kind: hpl, n: 24440832, nb: 512, p: 272, q: 272, bcast: 4, depth: 1, swap: 1}"
    vary: [nodes]
    metric: gflops
    scale: 1e-6
    unit: Pflop/s
    cases: [{at: [9248], measured: 1102, slow: true}]
  - title: HPL's flops a watt
    source: Measured by OLCF for the TOP500 list of June 2022
    fitted: the dies' DGEMM rate
    caveat: the powers of all parts but the GPUs are assumed
    workload: *hpl
    vary: [nodes]
    metric: flops_per_w
    scale: 1e-9
    unit: Gflop/s a watt
    cases: [{at: [9248], measured: 52.23, slow: true}]
