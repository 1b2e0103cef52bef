# The GPU of NVIDIA's GH200 with 96 GB: the chip of h100, beside a Grace processor.
# Peaks, memory and power are the vendor's, as Stas Bekman's "Machine Learning Engineering" lists them.
cutthrough: 1
description: the GPU of NVIDIA's GH200 with 96 GB, as a card for any machine
include: [h100]
machine:
  node:
    accelerator:
      gpu:
        memory_bandwidth: 4 TB/s
        product_efficiency: 66%       # assumed, for the lower power
        attention: {native: 59%, portable: 36%} # likewise
      memory: 96 GiB
      bus: {bandwidth: 370 GB/s}      # assumed: NVLink-C2C
      power: 560 W                    # assumed: its part of the 660 W that Alps allows the module
      price: 32000 USD                # assumed
