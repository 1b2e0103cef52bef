# Means of 7 to 23 runs, measured by Tom Cornebize on Grid'5000 and published with his thesis.
series:
  - title: HPL
    source: Measured by Tom Cornebize on Grid'5000
    workload: "{kind: hpl}"
    set: [sampling=off] # The errors are then those of the model alone.
    vary: [workload.n, workload.nb, workload.p, workload.q, workload.bcast, workload.depth, workload.swap]
    metric: gflops
    unit: Gflop/s
    cases:
      - {at: [250000, 128, 32, 32, 0, 0, 0], measured: 23575, slow: true}
      - {at: [250000, 128, 32, 32, 0, 1, 2], measured: 22090, slow: true}
      - {at: [250000, 128, 32, 32, 1, 0, 2], measured: 24105, slow: true}
      - {at: [250000, 128, 32, 32, 1, 1, 1], measured: 21920, slow: true}
      - {at: [250000, 128, 32, 32, 2, 0, 1], measured: 24015, slow: true}
      - {at: [250000, 128, 32, 32, 2, 1, 0], measured: 23935, slow: true}
      - {at: [250000, 128, 32, 32, 3, 0, 0], measured: 23590, slow: true}
      - {at: [250000, 128, 32, 32, 3, 1, 2], measured: 22065, slow: true}
      - {at: [250000, 128, 32, 32, 4, 0, 2], measured: 22360, slow: true}
      - {at: [250000, 128, 32, 32, 4, 1, 1], measured: 21945, slow: true}
      - {at: [250000, 128, 32, 32, 5, 0, 1], measured: 23075, slow: true}
      - {at: [250000, 128, 32, 32, 5, 1, 0], measured: 21025, slow: true}
      - {at: [250000, 256, 32, 32, 0, 0, 2], measured: 22275, slow: true}
      - {at: [250000, 256, 32, 32, 0, 1, 1], measured: 20620, slow: true}
      - {at: [250000, 256, 32, 32, 1, 0, 1], measured: 22295, slow: true}
      - {at: [250000, 256, 32, 32, 1, 1, 0], measured: 21680, slow: true}
      - {at: [250000, 256, 32, 32, 2, 0, 0], measured: 21515, slow: true}
      - {at: [250000, 256, 32, 32, 2, 1, 2], measured: 20435, slow: true}
      - {at: [250000, 256, 32, 32, 3, 0, 2], measured: 22300, slow: true}
      - {at: [250000, 256, 32, 32, 3, 1, 1], measured: 20385, slow: true}
      - {at: [250000, 256, 32, 32, 4, 0, 1], measured: 20660, slow: true}
      - {at: [250000, 256, 32, 32, 4, 1, 0], measured: 18180, slow: true}
      - {at: [250000, 256, 32, 32, 5, 0, 0], measured: 19670, slow: true}
      - {at: [250000, 256, 32, 32, 5, 1, 2], measured: 20675, slow: true}
      - {at: [250000, 128, 1, 960, 2, 1, 0], measured: 7991, slow: true}
      - {at: [250000, 128, 4, 240, 2, 1, 0], measured: 14990, slow: true}
      - {at: [250000, 128, 8, 120, 2, 1, 0], measured: 19030, slow: true}
      - {at: [250000, 128, 15, 64, 2, 1, 0], measured: 21330, slow: true}
      - {at: [250000, 128, 24, 40, 2, 1, 0], measured: 22160, slow: true}
      - {at: [250000, 128, 40, 24, 2, 1, 0], measured: 21650, slow: true}
      - {at: [250000, 128, 64, 15, 2, 1, 0], measured: 20120, slow: true}
      - {at: [250000, 128, 120, 8, 2, 1, 0], measured: 14500, slow: true}
      - {at: [250000, 128, 240, 4, 2, 1, 0], measured: 8120, slow: true}
      - {at: [250000, 128, 960, 1, 2, 1, 0], measured: 2032, slow: true}
      - {at: [50000, 128, 32, 32, 2, 1, 0], measured: 13460}
      - {at: [125000, 128, 32, 32, 2, 1, 0], measured: 20610, slow: true}
      - {at: [200000, 128, 32, 32, 2, 1, 0], measured: 22940, slow: true}
      - {at: [350000, 128, 32, 32, 2, 1, 0], measured: 24790, slow: true}
      - {at: [500000, 128, 32, 32, 2, 1, 0], measured: 25290, slow: true}
