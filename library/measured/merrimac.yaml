# Merrimac was never built. The box of its authors' runs is assumed to be 900 molecules, with a cutoff of 1 nm.
series:
  - title: words an iteration of the forces in water
    source: Compared with its authors' simulator, since it was never built
    workload: "{kind: stream-md, molecules: 900}"
    vary: [workload.variant]
    metric: words_per_iteration
    unit: words
    fitted: what a record is assumed to hold
    cases: [{at: [expanded], measured: 48}, {at: [fixed], measured: 22.6}]
  - title: arithmetic intensity of the same
    source: Compared with its authors' simulator, since it was never built
    workload: "{kind: stream-md, molecules: 900}"
    vary: [workload.variant]
    metric: arithmetic_intensity
    unit: flops a word
    fitted: how the kernel is written
    cases: [{at: [expanded], measured: 4.9}, {at: [fixed], measured: 8.6}, {at: [variable], measured: 9.7}]
