# The first DGX A100, whose GPUs have 40 GB. See dgx-a100 for the params and the sources.
cutthrough: 1
description: DGX nodes of 8 A100 GPUs with 40 GB, on a rail-optimised fat tree
include: [dgx-a100, a100-40gb]
machine:
  node:
    memory: 1 TiB                     # assumed
    accelerator: {cards: 8}
