# NVIDIA H200 SXM: the chip of h100 with more and faster memory, under the same power limit.
# Peaks, memory and power are the vendor's, as Stas Bekman's "Machine Learning Engineering" lists them.
# Fitted values come from the kernels that NVIDIA measured for its aiconfigurator.
cutthrough: 1
description: NVIDIA H200 SXM, as a card for any machine
include: [h100]
machine:
  node:
    accelerator:
      gpu:
        memory_bandwidth: 4.8 TB/s
        product_efficiency: 67.5%     # fitted
        long_run: 97%                 # assumed: it then equals the H100, which has the same chip and power
        attention: {native: 65.5%}    # fitted
      memory: 141 GiB
      price: 32000 USD                # assumed
