# Meta's Llama 3 of 8 billion weights. The batch and the tokens are assumed.
# The keys that are auto are chosen for the machine. To see the next best: cutthrough map dgx-h100 llama3-8b
cutthrough: 1
description: a training step of Llama 3, with 8 billion weights
workload:
  kind: training
  model: {layers: 32, hidden: 4096, ffn: 14336, mlp: gated, heads: 32, kv_heads: 8, vocab: 128256}
  sequence: 8192
  global_batch: 512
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
