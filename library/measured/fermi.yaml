# Figures that GRAPE-DR's designers gave for comparison, from the TOP500 list of November 2010.
series:
  - title: DGEMM on one card, without the host's help
    source: Quoted by GRAPE-DR's designers
    workload: "{kind: dgemm, m: 43008, n: 43008, host_helps: false}"
    vary: [workload.k]
    metric: gflops
    unit: Gflop/s
    fitted: the chip's efficiency
    cases: [{at: [2048], measured: 300}]
  - title: HPL's speed-up over the hosts alone, beside Tianhe-1A's and Tsubame 2.0's
    source: Quoted by GRAPE-DR's designers
    caveat: ours are 81 assumed hosts, theirs thousands of real ones
    fitted: whether the host helps
    workload: "{kind: hpl, n: 626688, nb: 1024, p: 9, q: 9, bcast: 2, depth: 1, swap: 1}"
    vary: [cards]
    over: [cards=0]
    metric: gflops
    unit: times
    cases: [{at: [1], measured: 2.83}, {at: [3], measured: 6.13}]
