# Out-of-place times of nccl-tests. docs/concepts/nccl.md says which constants were fitted to which.
series:
  - machine: dgx-h100
    title: nccl-tests in one node
    source: Measured by NVIDIA (ai-dynamo/aiconfigurator)
    fitted: machine.nccl's defaults
    workload: "{kind: nccl-test, ranks_per_host: 8}"
    vary: [workload.op, workload.ranks, workload.size]
    metric: operation_s
    scale: 1e6
    unit: us
    cases:
      - {at: [all_reduce, 8, 4 KiB], measured: 16.02}
      - {at: [all_reduce, 8, 4 MiB], measured: 50.49}
      - {at: [all_reduce, 8, 512 MiB], measured: 2111.06}
      - {at: [all_gather, 2, 64 MiB], measured: 159.25}
      - {at: [alltoall, 8, 64 MiB], measured: 221.29}
  - machine: dgx-a100
    title: nccl-tests in one node
    source: Measured by NVIDIA (ai-dynamo/aiconfigurator)
    fitted: its machine.nccl
    workload: "{kind: nccl-test, ranks_per_host: 8}"
    vary: [workload.op, workload.ranks, workload.size]
    metric: operation_s
    scale: 1e6
    unit: us
    cases:
      - {at: [all_reduce, 8, 4 KiB], measured: 21.43}
      - {at: [all_reduce, 8, 4 MiB], measured: 77.31}
      - {at: [all_reduce, 8, 512 MiB], measured: 4225.9}
      - {at: [all_gather, 2, 64 MiB], measured: 266.3}
      - {at: [alltoall, 8, 64 MiB], measured: 347.6}
  - machine: dgx-b200
    title: nccl-tests in one node
    source: Measured by NVIDIA (ai-dynamo/aiconfigurator)
    fitted: its machine.nccl
    workload: "{kind: nccl-test, ranks_per_host: 8}"
    vary: [workload.op, workload.ranks, workload.size]
    metric: operation_s
    scale: 1e6
    unit: us
    cases:
      - {at: [all_reduce, 8, 4 KiB], measured: 25.98}
      - {at: [all_reduce, 8, 4 MiB], measured: 53.37}
      - {at: [all_reduce, 8, 512 MiB], measured: 1334.56}
      - {at: [all_gather, 2, 64 MiB], measured: 94.96}
      - {at: [alltoall, 8, 64 MiB], measured: 138.85}
  - machine: dgx-h200
    title: nccl-tests in one node
    source: Measured by NVIDIA (ai-dynamo/aiconfigurator)
    workload: "{kind: nccl-test, ranks_per_host: 8}"
    vary: [workload.op, workload.ranks, workload.size]
    metric: operation_s
    scale: 1e6
    unit: us
    cases:
      - {at: [all_reduce, 8, 4 KiB], measured: 16.04}
      - {at: [all_reduce, 8, 4 MiB], measured: 51.37}
      - {at: [all_reduce, 8, 512 MiB], measured: 2040.31}
      - {at: [all_gather, 2, 64 MiB], measured: 155.85}
      - {at: [alltoall, 8, 64 MiB], measured: 219.12}
  - machine: dgx-h100
    title: nccl-tests on four GPUs of a node
    source: Measured by xxrjun (nccl-tests-cluster)
    workload: "{kind: nccl-test, ranks_per_host: 4}"
    vary: [workload.op, workload.ranks, workload.size]
    metric: operation_s
    scale: 1e6
    unit: us
    cases:
      - {at: [all_reduce, 4, 32 MiB], measured: 171.88}
      - {at: [all_reduce, 4, 1 GiB], measured: 4508.42}
      - {at: [all_gather, 4, 32 MiB], measured: 109.62}
      - {at: [all_gather, 4, 1 GiB], measured: 2474.09}
      - {at: [alltoall, 4, 32 MiB], measured: 109.93}
      - {at: [alltoall, 4, 1 GiB], measured: 2386.68}
  - machine: dgx-h100
    title: nccl-tests on ten nodes, with one GPU on each
    source: Measured by xxrjun (nccl-tests-cluster)
    workload: "{kind: nccl-test, ranks_per_host: 1}"
    vary: [workload.op, workload.ranks, workload.size]
    metric: operation_s
    scale: 1e6
    unit: us
    cases:
      - {at: [all_gather, 10, 32 MiB], measured: 721.94}
      - {at: [all_gather, 10, 1 GiB], measured: 20609.1}
      - {at: [reduce_scatter, 10, 32 MiB], measured: 710.67}
      - {at: [reduce_scatter, 10, 1 GiB], measured: 20189.8}
  - machine: dgx-h100
    title: nccl-tests on two nodes
    source: Measured by xxrjun (nccl-tests-cluster)
    workload: "{kind: nccl-test, ranks_per_host: 8}"
    vary: [workload.op, workload.ranks, workload.size]
    metric: operation_s
    scale: 1e6
    unit: us
    cases:
      - {at: [alltoall, 16, 4 GiB], measured: 43852.6}
      - {at: [sendrecv, 16, 4 GiB], measured: 93681.5}
  - machine: alps
    title: nccl-tests on 1, 2 and 64 nodes
    source: Measured at CSCS (boeschf/nccl-benchmark-on-alps-2025)
    fitted: its machine.nccl
    workload: "{kind: nccl-test, ranks_per_host: 4}"
    vary: [workload.op, workload.ranks, workload.size]
    metric: operation_s
    scale: 1e6
    unit: us
    cases:
      - {at: [all_reduce, 4, 1 KiB], measured: 9.36}
      - {at: [all_reduce, 4, 1 GiB], measured: 4766.0}
      - {at: [all_reduce, 8, 1 KiB], measured: 23.11}
      - {at: [all_reduce, 8, 1 GiB], measured: 12158}
      - {at: [all_reduce, 256, 1 KiB], measured: 102.1}
      - {at: [all_reduce, 256, 1 GiB], measured: 24612}
  - machine: alps
    title: nccl-tests on 8 nodes
    source: Measured at CSCS (boeschf/nccl-benchmark-on-alps-2025)
    workload: "{kind: nccl-test, ranks_per_host: 4}"
    vary: [workload.op, workload.ranks, workload.size]
    metric: operation_s
    scale: 1e6
    unit: us
    cases:
      - {at: [all_reduce, 32, 1 KiB], measured: 54.56}
      - {at: [all_reduce, 32, 32 KiB], measured: 154.7}
      - {at: [all_reduce, 32, 1 MiB], measured: 255.6}
      - {at: [all_reduce, 32, 16 MiB], measured: 2249.0}
      - {at: [all_reduce, 32, 1 GiB], measured: 22776}
  - machine: gb200-nvl72
    title: nccl-tests on a rack of 72 GPUs
    source: Measured by CoreWeave (coreweave/nccl-tests)
    workload: "{kind: nccl-test, ranks_per_host: 4}"
    vary: [workload.op, workload.ranks, workload.size]
    metric: operation_s
    scale: 1e6
    unit: us
    cases:
      - {at: [all_reduce, 72, 512 MiB], measured: 1806.7}
      - {at: [all_reduce, 72, 8 GiB], measured: 20299}
