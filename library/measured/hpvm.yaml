series:
  - title: latency
    source: Measured by HPVM's builders
    workload: "{kind: ping-pong}"
    vary: [workload.size]
    metric: one_way_s
    scale: 1e6
    unit: us
    fitted: MPI's overheads
    cases: [{at: [0 B], measured: 13}]
  - title: rate one way
    source: Measured by HPVM's builders
    workload: "{kind: ping-pong}"
    vary: [workload.size]
    metric: bytes_per_s
    scale: 1e-6
    unit: MB/s
    fitted: the rate of programmed I/O
    cases: [{at: [1 MiB], measured: 84}]
comparisons:
  - title: skeletons of four programs, against assumed models of two supercomputers
    reported: the real programs took 2 to 4 times as long
    against: [t3e, origin-2000]
    workloads: [zeus-mp, cactus, as-pcg, qmc]
    set: [network=flow]
