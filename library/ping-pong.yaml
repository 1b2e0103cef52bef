# Rank 0 on the first host and rank 1 on the second. With both_ways: true they exchange at once.
# metrics: one_way_s, bytes_per_s.
cutthrough: 1
description: One message and its reply, between the first two hosts
workload: {kind: ping-pong, size: 1 MiB}
