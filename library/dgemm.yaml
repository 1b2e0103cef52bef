# One matrix product on one host, as in: cutthrough run grape-dr dgemm
cutthrough: 1
description: a large matrix product on one host and its accelerator
workload: {kind: dgemm, m: 43008, n: 43008, k: 2048}
