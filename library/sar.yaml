# Synthetic-aperture radar. Each pulse is compressed in range; a corner turn then gives each host some ranges of a whole aperture of
# pulses, which it compresses in azimuth. Its sizes are assumed. An FFT of n complex points takes 5 n log2(n) flops.
cutthrough: 1
description: Synthetic-aperture radar with a corner turn and autofocus, whose hosts are chosen by cost
include: crate
params: {pulse: 1 ms}
workload:
  kind: pipeline
  blocks: 1024
  deadline: ${640 * pulse}
  stages:
    - {name: adc, hosts: io/n0, source: {every: "${pulse}", size: 16 KiB}}       # 2,048 samples
    - {name: navigation, hosts: io/n1, source: {every: "${16 * pulse}", size: 256 B}}
    - name: range                     # two FFTs of 2,048 points, and a filter between them
      hosts: auto
      from: adc
      exchange: round-robin
      work: 237.6 kflop
    - name: azimuth                   # for each of the 2,048 ranges, two FFTs of 256 pulses and a filter
      hosts: auto
      runs_on: [dsp]
      from:
        - {stage: range, exchange: corner-turn, takes: 256}
        - {stage: navigation, exchange: broadcast, takes: 16}
        - {stage: autofocus, exchange: broadcast, delay: 2}
      work: 45 Mflop
      output_ratio: 0.25
    - {name: autofocus, hosts: auto, runs_on: [dsp], from: azimuth, exchange: gather, work: 12 Mflop, output_ratio: 0.002}
    - {name: display, hosts: io/n2, from: azimuth, exchange: gather, time: 5 ms}
