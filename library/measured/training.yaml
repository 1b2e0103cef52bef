# Steps of training. The constants were fitted to every other run of each source: see docs/workloads/training.md.
# Each series has up to five of the remaining runs of one model, evenly spaced in its source's order.
series:
  - machine: dgx-h100
    title: a step of GPT-3
    source: Measured by NVIDIA (dgxc-benchmarking)
    workload: >-
      {kind: training, model: {layers: 96, hidden: 12288, ffn: 49152, mlp: plain, heads: 96, kv_heads: 96, vocab: 51200, tied: true},
      tp: 4, pp: 8, sharding: zero1, attention: flash-te, sequence: 2048, virtual_stages: 12, software: nemo, sequence_parallel: true, tp_overlap: true}
    set: [node_network=3200 Gb/s]
    vary: [workload.global_batch, workload.dp, workload.precision]
    metric: step_s
    unit: s
    cases:
      - {at: [512, 8, bf16], measured: 8.95}
      - {at: [2048, 32, bf16], measured: 9.01}
      - {at: [256, 4, fp8], measured: 5.92}
      - {at: [1024, 16, fp8], measured: 6.44}
      - {at: [4096, 64, fp8], measured: 6.24}
  - machine: dgx-h100
    title: a step of Llama 3 70B
    source: Measured by NVIDIA (dgxc-benchmarking)
    workload: >-
      {kind: training, model: {layers: 80, hidden: 8192, ffn: 28672, mlp: gated, heads: 64, kv_heads: 8, vocab: 128256, tied: false},
      global_batch: 256, tp: 4, pp: 4, cp: 2, dp: 4, sharding: zero1, attention: flash-te, sequence: 8192, virtual_stages: 5, software: nemo, sequence_parallel: true, tp_overlap: true}
    set: [node_network=3200 Gb/s]
    vary: [workload.precision]
    metric: step_s
    unit: s
    cases:
      - {at: [bf16], measured: 14.73}
      - {at: [fp8], measured: 10.93}
  - machine: dgx-h100
    title: a step of Grok-1, a mixture of experts
    source: Measured by NVIDIA (dgxc-benchmarking)
    workload: >-
      {kind: training, model: {layers: 64, hidden: 6144, ffn: 32768, mlp: gated, heads: 48, kv_heads: 8, vocab: 128256, tied: false, experts: 8, top_k: 2},
      global_batch: 1024, tp: 4, pp: 8, cp: 2, dp: 8, sharding: zero1, attention: flash-te, sequence: 8192, virtual_stages: 8, software: nemo, sequence_parallel: true, tp_overlap: true, ep: 8}
    set: [node_network=3200 Gb/s]
    vary: [workload.precision]
    metric: step_s
    unit: s
    cases:
      - {at: [fp8], measured: 16.69}
  - machine: gb200-nvl72
    title: a step of Llama 3 70B
    source: Measured by NVIDIA (Megatron-Bridge)
    workload: >-
      {kind: training, model: {layers: 80, hidden: 8192, ffn: 28672, mlp: gated, heads: 64, kv_heads: 8, vocab: 128256, tied: false},
      global_batch: 256, attention: flash-te, sequence: 8192, software: nemo}
    set: [node_network=1600 Gb/s]
    vary: [workload.micro_batch, workload.tp, workload.pp, workload.dp, workload.sharding, workload.precision, workload.virtual_stages, workload.sequence_parallel, workload.tp_overlap]
    metric: step_s
    unit: s
    cases:
      - {at: [2, 1, 1, 64, fsdp, fp8, 1, false, false], measured: 7.758}
      - {at: [1, 2, 4, 8, zero1, nvfp4, 5, true, true], measured: 6.737}
  - machine: gb300-nvl72
    title: a step of Llama 3 70B
    source: Measured by NVIDIA (Megatron-Bridge)
    workload: >-
      {kind: training, model: {layers: 80, hidden: 8192, ffn: 28672, mlp: gated, heads: 64, kv_heads: 8, vocab: 128256, tied: false},
      global_batch: 256, pp: 4, dp: 16, sharding: zero1, attention: flash-te, precision: mxfp8, sequence: 8192, software: nemo}
    set: [node_network=3200 Gb/s]
    vary: [workload.micro_batch, workload.virtual_stages]
    metric: step_s
    unit: s
    cases:
      - {at: [1, 5], measured: 6.737}
      - {at: [2, 1], measured: 6.83}
  - machine: dgx-a100
    title: a step of a GPT of 310 billion weights
    source: Measured by NVIDIA on Selene (Megatron-LM, 2021)
    workload: >-
      {kind: training, model: {layers: 96, hidden: 16384, ffn: 65536, mlp: plain, heads: 128, kv_heads: 128, vocab: 51200, tied: true},
      global_batch: 2160, tp: 8, pp: 16, dp: 15, recompute: full, attention: fused-softmax, sequence: 2048, virtual_stages: 2, software: megatron, dp_overlap: false}
    set: [node_network=1600 Gb/s]
    vary: [workload.precision]
    metric: step_s
    unit: s
    cases:
      - {at: [fp16], measured: 37.61}
  - machine: dgx-a100
    title: a step of a GPT of 530 billion weights
    source: Measured by NVIDIA on Selene (arXiv 2205.05198)
    workload: >-
      {kind: training, model: {layers: 105, hidden: 20480, ffn: 81920, mlp: plain, heads: 128, kv_heads: 128, vocab: 51200, tied: true},
      global_batch: 280, tp: 8, pp: 35, dp: 1, recompute: attention, attention: fused-softmax, sequence: 2048, virtual_stages: 3, software: megatron, sequence_parallel: true, dp_overlap: false}
    set: [node_network=1600 Gb/s]
    vary: [workload.precision]
    metric: step_s
    unit: s
    cases:
      - {at: [fp16], measured: 37.83}
  - machine: dgx-h100
    title: a step of MPT-13B
    source: Measured by MosaicML (llm-foundry)
    workload: >-
      {kind: training, model: {layers: 40, hidden: 5120, ffn: 20480, mlp: plain, heads: 40, kv_heads: 40, vocab: 50368, tied: true},
      sharding: fsdp, software: llm-foundry}
    set: [node_network=3200 Gb/s]
    vary: [workload.global_batch, workload.micro_batch, workload.dp, workload.recompute, workload.attention, workload.sequence]
    metric: step_s
    unit: s
    cases:
      - {at: [4096, 16, 256, full, flash2, 2048], measured: 6.568}
      - {at: [72, 3, 8, full, flash-triton, 16384], measured: 49.4}
      - {at: [128, 2, 64, none, flash-triton, 2048], measured: 0.8533}
      - {at: [32, 2, 16, none, flash-triton, 2048], measured: 0.8591}
      - {at: [960, 40, 8, full, flash-triton, 1024], measured: 22.33}
  - machine: dgx-a100-40gb
    title: a step of MPT-3B
    source: Measured by MosaicML (llm-foundry)
    workload: >-
      {kind: training, model: {layers: 32, hidden: 2560, ffn: 10240, mlp: plain, heads: 20, kv_heads: 20, vocab: 50368, tied: true},
      sharding: fsdp, attention: flash-triton, software: llm-foundry}
    set: [node_network=1600 Gb/s]
    vary: [workload.global_batch, workload.micro_batch, workload.dp, workload.recompute, workload.sequence]
    metric: step_s
    unit: s
    cases:
      - {at: [32, 1, 8, full, 32768], measured: 44.36}
      - {at: [64, 1, 8, none, 8192], measured: 9.167}
      - {at: [768, 6, 128, none, 2048], measured: 1.288}
      - {at: [320, 5, 8, none, 2048], measured: 8.139}
      - {at: [1280, 20, 8, none, 512], measured: 7.234}
  - machine: dgx-a100
    title: a step of a GPT of 18 billion weights
    source: Measured by KAIST and Samsung (vTrain)
    workload: >-
      {kind: training, model: {layers: 40, hidden: 6144, ffn: 24576, mlp: plain, heads: 48, kv_heads: 48, vocab: 50257, tied: true},
      global_batch: 1024, recompute: full, attention: fused-softmax, precision: fp16, sequence: 2048, software: megatron-deepspeed, dp_overlap: false}
    set: [node_network=800 Gb/s]
    vary: [workload.micro_batch, workload.tp, workload.pp, workload.dp]
    metric: step_s
    unit: s
    cases:
      - {at: [16, 8, 1, 32], measured: 10.51}
      - {at: [4, 4, 2, 32], measured: 10.95}
      - {at: [4, 2, 4, 32], measured: 10.82}
      - {at: [2, 8, 2, 16], measured: 10.43}
      - {at: [2, 16, 1, 16], measured: 20.41}
  - machine: dgx-a100-40gb
    title: a step of a small GPT in one node
    source: Measured by KAIST and Samsung (vTrain)
    workload: >-
      {kind: training, model: {layers: 20, hidden: 2048, ffn: 8192, mlp: plain, heads: 16, kv_heads: 16, vocab: 50257, tied: true},
      recompute: full, attention: fused-softmax, precision: fp16, sequence: 1024, software: megatron-deepspeed, dp_overlap: false}
    vary: [workload.global_batch, workload.micro_batch, workload.tp, workload.pp, workload.dp]
    metric: step_s
    unit: s
    cases:
      - {at: [32, 1, 4, 1, 2], measured: 1.019}
      - {at: [4, 1, 1, 1, 2], measured: 0.1851}
      - {at: [4, 1, 4, 1, 1], measured: 0.2582}
      - {at: [16, 8, 8, 1, 1], measured: 0.2739}
      - {at: [4, 1, 1, 4, 2], measured: 0.1151}
  - machine: dgx-h100
    title: a step of a Llama of 3.6 billion weights
    source: Measured by Hugging Face (the Ultra-Scale Playbook)
    workload: >-
      {kind: training, model: {layers: 28, hidden: 3072, ffn: 8192, mlp: gated, heads: 32, kv_heads: 32, vocab: 131072, tied: true},
      global_batch: 256, attention: flash2, sequence: 4096, software: nanotron, sequence_parallel: true}
    set: [node_network=3200 Gb/s]
    vary: [workload.micro_batch, workload.tp, workload.dp, workload.sharding, workload.dp_overlap]
    metric: step_s
    unit: s
    cases:
      - {at: [8, 4, 2, none, true], measured: 9.806}
      - {at: [16, 8, 2, none, true], measured: 5.552}
      - {at: [4, 4, 32, none, true], measured: 0.6786}
      - {at: [1, 4, 32, zero1, false], measured: 1.21}
      - {at: [1, 8, 64, none, true], measured: 3.872}
  - machine: dgx-h100
    title: peak memory of a Llama of 3.6 billion weights
    source: Measured by Hugging Face (the Ultra-Scale Playbook)
    fitted: what nanotron is taken to store
    workload: >-
      {kind: training, model: {layers: 28, hidden: 3072, ffn: 8192, mlp: gated, heads: 32, kv_heads: 32, vocab: 131072, tied: true},
      global_batch: 256, attention: flash2, sequence: 4096, software: nanotron, sequence_parallel: true}
    set: [node_network=3200 Gb/s]
    vary: [workload.micro_batch, workload.tp, workload.dp, workload.sharding, workload.dp_overlap]
    metric: peak_memory_bytes
    scale: 9.313225746e-10
    unit: GiB
    cases:
      - {at: [8, 4, 2, none, true], measured: 68.7}
      - {at: [16, 8, 2, none, true], measured: 68.7}
      - {at: [4, 4, 32, none, true], measured: 42.7}
      - {at: [1, 4, 32, zero1, false], measured: 12.3}
      - {at: [1, 8, 64, none, true], measured: 10.9}
  - machine: dgx-a100
    title: stored activations of GPT-3
    source: Published by NVIDIA (arXiv 2205.05198)
    fitted: the count of bytes
    workload: >-
      {kind: training, model: {layers: 96, hidden: 12288, heads: 96, vocab: 51200, tied: true},
      sequence: 2048, global_batch: 64, tp: 8, pp: 8, dp: 1, virtual_stages: 3, attention: fused-softmax, precision: fp16}
    vary: [workload.sequence_parallel, workload.recompute]
    metric: activation_bytes
    scale: 9.313225746e-10
    unit: GiB
    cases:
      - {at: [false, none], measured: 66.84}
      - {at: [true, attention], measured: 12.35}
