# Mistral AI's Mixtral: each token goes through 2 of a layer's 8 experts. The batch and the tokens are assumed.
# The keys that are auto are chosen for the machine. To see the next best: cutthrough map dgx-h100 mixtral-8x7b
cutthrough: 1
description: a training step of Mixtral, a mixture of experts with 47 billion weights
workload:
  kind: training
  model: {layers: 32, hidden: 4096, ffn: 14336, mlp: gated, heads: 32, kv_heads: 8, vocab: 32000, experts: 8, top_k: 2}
  sequence: 4096
  global_batch: 1024
  tokens: 2e12
  tp: auto
  pp: auto
  cp: auto
  ep: auto
  virtual_stages: auto
  micro_batch: auto
  sharding: auto
  recompute: auto
  sequence_parallel: true
  tp_overlap: true
  attention: flash-te
  precision: bf16
  software: nemo
