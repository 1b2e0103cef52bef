# One GPU of NVIDIA's GB300: gb200 with more memory, power and FP4, and next to no FP64. No kernel of it was measured.
# Peaks, memory and power are the vendor's, as Stas Bekman's "Machine Learning Engineering" lists them.
cutthrough: 1
description: one GPU of NVIDIA's GB300, as a card for any machine
include: [gb200]
machine:
  node:
    accelerator:
      gpu:
        peak:
          fp64: 1.4 Tflop/s           # assumed
          nvfp4: 15000 Tflop/s
        product_efficiency: 84%       # fitted to training runs
        attention: {native: 68%}      # assumed: that gain, and more for its faster exponentials
      memory: 279 GiB                 # what programs can use of 288
      power: 1400 W
      idle_power: 170 W               # assumed
      price: 50000 USD                # assumed
