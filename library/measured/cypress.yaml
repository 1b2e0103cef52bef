series:
  - title: DGEMM on one card
    source: Quoted by GRAPE-DR's designers
    workload: "{kind: dgemm, m: 43008, n: 43008}"
    vary: [workload.k]
    metric: gflops
    unit: Gflop/s
    fitted: the chip's efficiency
    cases: [{at: [2048], measured: 470}]
