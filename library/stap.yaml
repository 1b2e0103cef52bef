# Space-time adaptive processing. The weights that suppress clutter are solved for from one block, and applied to the next.
# Its sizes and work are assumed. To choose its hosts: cutthrough map stap -o mapped.yaml
cutthrough: 1
description: A radar's space-time adaptive processing, whose hosts are chosen by cost
include: crate
params: {period: 20 ms}
workload:
  kind: pipeline
  blocks: 50
  deadline: ${6 * period}
  stages:
    - {name: adc, hosts: io/n0, source: {every: "${period}", size: 512 KiB}}
    - {name: doppler, hosts: auto, runs_on: [dsp, fpga], from: adc, work: 14 Mflop}
    - {name: weights, hosts: auto, runs_on: [dsp], from: doppler, exchange: corner-turn, work: 9 Mflop, output_ratio: 0.02}
    - name: beamform
      hosts: auto
      runs_on: [dsp]
      from:
        - {stage: doppler, exchange: corner-turn}
        - {stage: weights, exchange: broadcast, delay: 1}
      work: 7 Mflop
      output_ratio: 0.25
    - {name: cfar, hosts: auto, runs_on: [dsp], from: beamform, exchange: gather, work: 2 Mflop}
