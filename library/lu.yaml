# LU factorisation on one host, with a breakdown of its time, as in: cutthrough run grape-dr lu
cutthrough: 1
description: LU factorisation on one host and its accelerator
workload: {kind: lu, n: 43008, nb: 2048}
