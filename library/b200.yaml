# NVIDIA B200, as a card for any machine. Peaks, memory and power are the vendor's, as Stas Bekman's
# "Machine Learning Engineering" lists them.
cutthrough: 1
description: NVIDIA B200, as a card for any machine
machine:
  node:
    accelerator:
      cards: 1
      gpu:
        multiprocessors: 148
        peak:
          fp64: 37 Tflop/s
          fp32: 80 Tflop/s
          tf32: 1125 Tflop/s
          fp16: 2250 Tflop/s
          bf16: 2250 Tflop/s
          fp8: 4500 Tflop/s
          mxfp8: 4500 Tflop/s
          nvfp4: 9000 Tflop/s
        memory_bandwidth: 8 TB/s
        sustained: 66%                # assumed
      memory: 180 GiB
      bus: {bandwidth: 50 GB/s, setup: 10 us}     # assumed: PCIe 5 x16
      power: 1000 W
      idle_power: 140 W                # assumed, as is the price
      price: 40000 USD
      # These remove what is left of any other card that the machine had.
      simd: null
      generic: null
      pipelines: null
      chips: null
      word: null
      ring: null
      packing: null
      adding: null
