# NVIDIA A100 SXM with 80 GB, as a card for any machine. Peaks, memory and power are the vendor's, as Stas Bekman's
# "Machine Learning Engineering" lists them.
cutthrough: 1
description: NVIDIA A100 SXM with 80 GB, as a card for any machine
machine:
  node:
    accelerator:
      cards: 1
      gpu:
        multiprocessors: 108
        peak:
          fp64: 19.5 Tflop/s
          fp32: 19.5 Tflop/s
          tf32: 156 Tflop/s
          fp16: 312 Tflop/s
          bf16: 312 Tflop/s
          fp8: null
          mxfp8: null
          nvfp4: null
        memory_bandwidth: 2.039 TB/s
        sustained: 82%                # assumed
      memory: 80 GiB
      bus: {bandwidth: 25 GB/s, setup: 10 us}     # assumed: PCIe 4 x16
      power: 400 W
      idle_power: 60 W                # assumed, as is the price
      price: 15000 USD
      # These remove what is left of any other card that the machine had.
      simd: null
      generic: null
      pipelines: null
      chips: null
      word: null
      ring: null
      packing: null
      adding: null
