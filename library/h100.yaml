# NVIDIA H100 SXM, as a card for any machine. Peaks, memory and power are the vendor's, as Stas Bekman's
# "Machine Learning Engineering" lists them.
cutthrough: 1
description: NVIDIA H100 SXM, as a card for any machine
machine:
  node:
    accelerator:
      cards: 1
      gpu:
        multiprocessors: 132
        peak:
          fp64: 67 Tflop/s
          fp32: 67 Tflop/s
          tf32: 494.5 Tflop/s
          fp16: 989 Tflop/s
          bf16: 989 Tflop/s
          fp8: 1979 Tflop/s
          mxfp8: null
          nvfp4: null
        memory_bandwidth: 3.35 TB/s
        sustained: 70%                # assumed
      memory: 80 GiB
      bus: {bandwidth: 50 GB/s, setup: 10 us}     # assumed: PCIe 5 x16
      power: 700 W
      idle_power: 75 W                # assumed, as is the price
      price: 28000 USD
      # These remove what is left of any other card that the machine had.
      simd: null
      generic: null
      pipelines: null
      chips: null
      word: null
      ring: null
      packing: null
      adding: null
