# See pc for the params, and for the command that weighs this.
cutthrough: 1
description: The machine pc with a Fermi GPU
include: [pc]
machine:
  node:
    accelerator:
      generic:
        peak: 515 Gflop/s             # in double precision
        memory_bandwidth: 100 GB/s    # it has over this
        dgemm_efficiency: ${300 / 515}
        kernel_efficiency: 50%        # assumed
      bus: ${bus}
      power: 250 W
      idle_power: 50 W                # assumed
      price: ${gpu_price}
