# Meta's Llama 3 of 405 billion weights. The batch and the tokens are assumed.
# The keys that are auto are chosen for the machine. To see the next best: cutthrough map dgx-h100 llama3-405b
cutthrough: 1
description: a training step of Llama 3, with 405 billion weights
workload:
  kind: training
  model: {layers: 126, hidden: 16384, ffn: 53248, mlp: gated, heads: 128, kv_heads: 8, vocab: 128256}
  sequence: 8192
  global_batch: 2048
  tokens: 15e12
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
