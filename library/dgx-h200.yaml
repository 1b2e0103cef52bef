# A DGX H100 with H200 GPUs. See dgx-h100 for the params and the sources.
cutthrough: 1
description: DGX nodes of 8 H200 GPUs, on a rail-optimised fat tree
include: [dgx-h100, h200]
machine:
  node:
    accelerator: {cards: 8}
