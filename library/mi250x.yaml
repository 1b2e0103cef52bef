# One die of AMD's MI250X, as a card for any machine. Peaks, memory and power are the vendor's, as Stas Bekman's
# "Machine Learning Engineering" lists them.
cutthrough: 1
description: one die of AMD's MI250X, as a card for any machine
machine:
  node:
    accelerator:
      cards: 1
      gpu:
        multiprocessors: 110
        peak:
          fp64: 47.9 Tflop/s
          fp32: 23.9 Tflop/s
          tf32: null
          fp16: 191.5 Tflop/s
          bf16: 191.5 Tflop/s
          fp8: null
          mxfp8: null
          nvfp4: null
        memory_bandwidth: 1.6 TB/s
        sustained: 65%                # assumed
      memory: 64 GiB
      bus: {bandwidth: 36 GB/s, setup: 10 us}     # assumed
      power: 280 W
      idle_power: 45 W                # assumed, as is the price
      price: 6000 USD
      # These remove what is left of any other card that the machine had.
      simd: null
      generic: null
      pipelines: null
      chips: null
      word: null
      ring: null
      packing: null
      adding: null
