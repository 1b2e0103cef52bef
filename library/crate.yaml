# Seven boards of DSPs and one of FPGAs on a Myrinet. All its figures are assumed, for a machine of about 1998.
cutthrough: 1
description: A signal processor's crate of DSP and FPGA boards, for the pipelines stap and sar
machine:
  node: {memory_bandwidth: 480 MB/s}
  loopback: {bandwidth: 240 MB/s}
  node_kinds:
    dsp: {speed: 120 Mflop/s, memory: 16 MB, power: 8 W, price: 2000 USD}
    fpga: {speed: 1 Gflop/s, memory: 8 MB, power: 20 W, price: 9000 USD}
  nodes:
    "io/n[0-3]": {kind: dsp}
    "b[0-5]/n[0-3]": {kind: dsp}
    "f/n[0-3]": {kind: fpga}
  link: {bandwidth: 160 MB/s, latency: 50 ns}
  switch: {latency: 150 ns, flow_control: stop-go}
  nic: {startup: 5 us, mtu: 8 KiB}
  modules:
    board:
      hosts: ["n[0-3]"]
      switches: {x: 8}
      cables: ["n[0-3] -- x:[0-3]"]
      ports: {up: "x:4"}
  topology:
    kind: wired
    parts: {io: board, f: board, "b[0-5]": board}
    switches: {top: 8}
    cables: ["b[0-5]:up -- top:[0-5]", "f:up -- top:6", "io:up -- top:7"]
