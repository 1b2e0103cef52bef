# HPSC: a real-time signal processor of boards and racks on a Myrinet, with a radar pipeline as its workload.
# The designers give the link's and the LANai's 160 MB/s, and the switches' sizes. Every other value is assumed.
#
#   io (4 hosts) ---- top0, top1 ---- r0, r1: racks of two 4-port switches and two boards of 4 hosts
#
# Try --set period=2ms, --set workload.stages.doppler.rate=8MB/s, or --set machine.topology.parts.r1.abstract=true.
cutthrough: 1
description: A real-time signal processor in three layers of switches, running a radar pipeline
params:
  period: 10 ms
machine:
  node: {speed: 120 Mflop/s, memory: 64 MiB, memory_bandwidth: 160 MB/s}    # a DSP of 1998; stages state their own rates
  loopback: {bandwidth: 80 MB/s}
  link: {bandwidth: 160 MB/s, length: 2 m}
  switch: {latency: 150 ns, flow_control: stop-go, buffer: 80 B, stop_at: 56 B, go_at: 40 B}
  nic: {startup: 5 us, mtu: 8 KiB, memory: 512 KiB}
  myrinet: {ports: absolute}
  modules:
    board:
      hosts: ["n[0-3]"]
      switches: {x: 8}
      cables:
        - n[0-3] -- x:[0-3]
      ports: {"up[0-1]": "x:[4-5]"}
    rack:
      parts: {"b[0-1]": board}
      switches: {"y[0-1]": 4}
      cables:
        - b[0-1]:up0 -- y0:[0-1]
        - b[0-1]:up1 -- y1:[0-1]
      ports: {"up[0-3]": "y[0-1]:[2-3]"}
  topology:
    kind: wired
    parts:
      io: board
      r0: {module: rack}
      r1: {module: rack}
    switches: {"top[0-1]": 16}
    cables:
      - io:up[0-1] -- top[0-1]:0
      - {ends: "r0:up[0-3] -- top[0-1]:[1-2]", length: 8 m}
      - {ends: "r1:up[0-3] -- top[0-1]:[3-4]", length: 8 m}
workload:
  kind: pipeline
  blocks: 50
  deadline: 40 ms
  stages:
    - name: adc
      hosts: io/n0
      source:
        every: ${period}
        size: 1 MB
    - name: range                     # six DSPs and two FPGAs, which get larger shares
      hosts: r0/b[0-1]/n[0-3]
      from: adc
      exchange: scatter
      rate: 12 MB/s
      rates: {"r0/b[0-1]/n3": 48 MB/s}
      split: by-rate
    - name: doppler                   # DSPs
      hosts: r1/b[0-1]/n[0-3]
      from: range
      exchange: corner-turn
      rate: 16 MB/s
      output_ratio: 0.25
    - name: detect                    # two RISC processors, which take blocks in turn
      hosts: io/n[1-2]
      from: doppler
      exchange: round-robin
      rate: 20 MB/s
      output_ratio: 0.01
    - {name: track, hosts: io/n3, from: detect, exchange: gather, time: 1 ms}
