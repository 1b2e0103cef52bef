# NVIDIA A100 SXM with 40 GB, which has slower memory than a100. Its bandwidth is the vendor's figure.
cutthrough: 1
description: NVIDIA A100 SXM with 40 GB, as a card for any machine
include: [a100]
machine:
  node:
    accelerator:
      gpu:
        memory_bandwidth: 1.555 TB/s
        long_run: 100%                # fitted to training runs
      memory: 40 GiB
      price: 10000 USD                # assumed
