# One GPU of NVIDIA's GB200, as a card for any machine. Peaks, memory and power are the vendor's, as Stas Bekman's
# "Machine Learning Engineering" lists them.
cutthrough: 1
description: one GPU of NVIDIA's GB200, as a card for any machine
machine:
  node:
    accelerator:
      cards: 1
      gpu:
        multiprocessors: 152
        peak:
          fp64: 40 Tflop/s
          fp32: 80 Tflop/s
          tf32: 1250 Tflop/s
          fp16: 2500 Tflop/s
          bf16: 2500 Tflop/s
          fp8: 5000 Tflop/s
          mxfp8: 5000 Tflop/s
          nvfp4: 10000 Tflop/s
        memory_bandwidth: 8 TB/s
        sustained: 66%                # assumed
      memory: 186 GiB
      bus: {bandwidth: 185 GB/s, setup: 10 us}     # assumed: NVLink-C2C, shared by two GPUs
      power: 1200 W
      idle_power: 150 W                # assumed, as is the price
      price: 42000 USD
      # These remove what is left of any other card that the machine had.
      simd: null
      generic: null
      pipelines: null
      chips: null
      word: null
      ring: null
      packing: null
      adding: null
