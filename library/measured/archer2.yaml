# The OSU benchmarks' mean times, measured and published by EPCC. The machine was fitted to one and two nodes.
series:
  - title: allgather of 1,024 ranks on eight nodes
    source: Measured by EPCC
    workload: "{kind: collective, op: allgather, ranks: 1024}"
    vary: [workload.size]
    metric: mean_s
    scale: 1e6
    unit: us
    cases:
      - {at: [8 B], measured: 46.77}
      - {at: [64 B], measured: 253.39}
      - {at: [1 KiB], measured: 3130.8, slow: true}
      - {at: [16 KiB], measured: 16451.74}
      - {at: [64 KiB], measured: 68036.13, slow: true}
      - {at: [256 KiB], measured: 272065.51, slow: true}
  - title: allreduce of 1,024 ranks on eight nodes
    source: Measured by EPCC
    workload: "{kind: collective, op: allreduce, ranks: 1024}"
    vary: [workload.size]
    metric: mean_s
    scale: 1e6
    unit: us
    cases:
      - {at: [8 B], measured: 13.12}
      - {at: [64 B], measured: 14.71}
      - {at: [1 KiB], measured: 42.75}
      - {at: [16 KiB], measured: 68.09}
      - {at: [64 KiB], measured: 125.3}
      - {at: [256 KiB], measured: 482.78}
      - {at: [1 MiB], measured: 2124.83}
  - title: alltoall of 1,024 ranks on eight nodes
    source: Measured by EPCC
    workload: "{kind: collective, op: alltoall, ranks: 1024}"
    vary: [workload.size]
    metric: mean_s
    scale: 1e6
    unit: us
    cases:
      - {at: [8 B], measured: 262.36}
      - {at: [64 B], measured: 983.63}
      - {at: [1 KiB], measured: 7415.56, slow: true}
      - {at: [16 KiB], measured: 82301.86}
      - {at: [64 KiB], measured: 334046.61, slow: true}
      - {at: [256 KiB], measured: 1352965.6, slow: true}
