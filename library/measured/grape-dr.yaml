# The designers' own measurements. The LU run's order is derived from its time and rate; the grids are assumed.
series:
  - title: DGEMM on one card, whose shape is assumed
    source: Measured by GRAPE-DR's designers
    workload: "{kind: dgemm, m: 43008, n: 43008}"
    vary: [workload.k]
    metric: gflops
    unit: Gflop/s
    fitted: the host's rate of packing
    cases: [{at: [2048], measured: 722}]
  - title: LU on one card
    source: Measured by GRAPE-DR's designers
    workload: "{kind: lu, nb: 2048}"
    vary: [workload.n]
    metric: gflops
    unit: Gflop/s
    fitted: &inView the host's rate of adding, and what else it is taken to do
    cases: [{at: [43008], measured: 489}]
  - title: the timers of that run
    source: Measured by GRAPE-DR's designers
    workload: "{kind: lu, n: 43008, nb: 2048}"
    unit: s
    fitted: *inView
    cases:
      - {metric: dgemm_nb_s, measured: 82.3}
      - {metric: dgemm_half_nb_s, measured: 5.2}
      - {metric: dgemm_quarter_nb_s, measured: 4.9}
      - {metric: dgemm_narrower_s, measured: 9.4}
      - {metric: solves_s, measured: 11.9}
      - {metric: panel_columns_s, measured: 3.8}
      - {metric: row_swaps_s, measured: 1.5}
  - title: HPL on 64 and 81 cards
    source: Measured by GRAPE-DR's designers
    workload: &hpl "{kind: hpl, nb: 2048, bcast: 2, depth: 0, swap: 0}"
    vary: &size [workload.n, workload.p, workload.q]
    metric: gflops
    unit: Gflop/s
    cases: [{at: [245760, 8, 8], measured: 23400}, {at: [442368, 9, 9], measured: 37400}]
  - title: HPL's speed-up over the hosts alone
    source: Reported by GRAPE-DR's designers
    workload: *hpl
    vary: *size
    over: [cards=0]
    metric: gflops
    unit: times
    cases: [{at: [442368, 9, 9], measured: 10.6}]
  - title: HPL's flops a watt
    source: Reported by GRAPE-DR's designers
    fitted: the host's power
    caveat: the switches draw nothing
    workload: *hpl
    vary: *size
    metric: flops_per_w
    scale: 1e-6
    unit: Mflop/s a watt
    cases: [{at: [245760, 8, 8], measured: 815}]
  - title: HPL's speed-up from all five techniques
    source: Reported by GRAPE-DR's designers
    caveat: theirs is over HPL 1.04a, whose settings and other costs are not known
    workload: *hpl
    vary: *size
    over: ["machine.linear_algebra={threads: 4}"]
    metric: gflops
    unit: times
    cases: [{at: [245760, 8, 8], measured: 2}]
