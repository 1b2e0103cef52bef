# AMD's Cypress in the assumed hosts of fermi. Its DGEMM was published as 470 Gflop/s, at 87% of the peak.
cutthrough: 1
description: assumed hosts with Cypress GPUs
include: [fermi]
machine:
  node:
    accelerator:
      generic:
        peak: 540 Gflop/s             # derived from those two figures
        dgemm_efficiency: 87.5%       # fitted, to the 470 Gflop/s
        memory_bandwidth: 150 GB/s    # assumed, as is the rest
      memory: 1 GB
      power: 190 W
  linear_algebra: {host_helps: false}
