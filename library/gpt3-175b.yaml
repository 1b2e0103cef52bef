# GPT-3, in the shape that NVIDIA's benchmarks train. The batch and the tokens are assumed.
# The keys that are auto are chosen for the machine. To see the next best: cutthrough map dgx-h100 gpt3-175b
cutthrough: 1
description: a training step of GPT-3, with 175 billion weights
workload:
  kind: training
  model: {layers: 96, hidden: 12288, ffn: 49152, mlp: plain, heads: 96, vocab: 51200, tied: true}
  sequence: 2048
  global_batch: 1536
  tokens: 3e11
  tp: auto
  pp: auto
  cp: auto
  virtual_stages: auto
  micro_batch: auto
  sharding: auto
  recompute: auto
  sequence_parallel: true
  tp_overlap: true
  attention: flash-te
  precision: bf16
  software: nemo
