# Written by cutthrough calibrate. Each fitted value names the files that it came from.
#
# The timings cannot determine:
#   where between 256 KiB and 512 KiB the eager limit lies; more sizes would tell
#   how much of the latency is spent on the cores: it is all taken to be on the wire; osu_bw, or timings of send and recv, would tell
#   mpi.beside_compute.slowdown: messages are as fast beside computing; a timing with beside_compute would tell
#   node.speed: it stays as given; HPL's output or timings of DGEMM would tell
#   loopback.bandwidth: it stays as given; a ping-pong on one node would tell
#   node.core_memory_bandwidth: it stays as given; STREAM on one core would tell
#   the topology, and what a larger machine's switches add to the latency or take from the bandwidth
cutthrough: 1
description: ARCHER2 (EPCC), with as many nodes as its workload needs
include: [archer2-hardware]
machine:
  mpi:
    eager_limit: 256 KiB # fitted to pingpong.csv
    between_hosts: # fitted to pingpong.csv
    - {from: 0 B}
    - {from: 129 B, latency: 746 ns, per_byte: 254.6 ps/B}
    - {from: 8193 B, latency: 3.863 us, per_byte: 27.3 ps/B}
    - {from: 262145 B, latency: 17.61 us}
    collectives:
      allgather: # fitted to calibration.csv
      - {up_to: 8 B, algorithm: hierarchical, copies: 1.1, overhead: 1.105 us}
      - {up_to: 64 B, algorithm: hierarchical, copies: 3.077, interpolate: true}
      - {up_to: 512 B, algorithm: hierarchical, copies: 3.095, interpolate: true}
      - {up_to: 513 B, algorithm: ring, copies: 1.969}
      - {up_to: 1 KiB, algorithm: ring, copies: 2.574, interpolate: true}
      - {up_to: 16 KiB, algorithm: ring, copies: 1.008, interpolate: true}
      - {up_to: 64 KiB, algorithm: ring, copies: 1.042, interpolate: true}
      - {up_to: 92681 B, algorithm: ring, copies: 1.046, interpolate: true}
      - {up_to: 92682 B, algorithm: hierarchical, copies: 0.7499}
      - {up_to: 256 KiB, algorithm: hierarchical, copies: 0.7456, efficiency: 0.7713, interpolate: true}
      - {up_to: 1 MiB, algorithm: hierarchical, copies: 0.7495, efficiency: 0.8041, interpolate: true}
      - {algorithm: hierarchical, copies: 0.7495, efficiency: 0.8041}
      allreduce: # fitted to calibration.csv
      - {up_to: 8 B, algorithm: recursive-doubling, copies: 0.9532}
      - {up_to: 64 B, algorithm: recursive-doubling, copies: 2.756, interpolate: true}
      - {up_to: 1 KiB, algorithm: recursive-doubling, copies: 1.672, interpolate: true}
      - {up_to: 1025 B, algorithm: hierarchical, overhead: 544.4 ns}
      - {up_to: 16 KiB, algorithm: hierarchical, copies: 0.8742, efficiency: 0.5, interpolate: true}
      - {up_to: 64 KiB, algorithm: hierarchical, copies: 0.6511, efficiency: 0.7727, interpolate: true}
      - {up_to: 128 KiB, algorithm: hierarchical, copies: 0.7258, interpolate: true}
      - {up_to: 131073 B, algorithm: rabenseifner, copies: 0.8351, efficiency: 0.5}
      - {up_to: 256 KiB, algorithm: rabenseifner, copies: 0.8918, efficiency: 0.7064, interpolate: true}
      - {up_to: 1 MiB, algorithm: rabenseifner, copies: 1.03, interpolate: true}
      - {algorithm: rabenseifner, copies: 1.03}
      alltoall: # fitted to calibration.csv
      - {up_to: 8 B, algorithm: hierarchical, overhead: 429.4 ns}
      - {up_to: 22 B, algorithm: hierarchical, overhead: 542 ns, interpolate: true}
      - {up_to: 23 B, algorithm: bruck, copies: 3.951, efficiency: 0.7518}
      - {up_to: 64 B, algorithm: bruck, copies: 2.334, interpolate: true}
      - {up_to: 256 B, algorithm: bruck, overhead: 3.19 us, interpolate: true}
      - {up_to: 257 B, algorithm: pairwise, copies: 2.054}
      - {up_to: 1 KiB, algorithm: pairwise, copies: 2.668, efficiency: 0.7254, interpolate: true}
      - {up_to: 16 KiB, algorithm: pairwise, copies: 1.463, efficiency: 0.9838, interpolate: true}
      - {up_to: 64 KiB, algorithm: pairwise, copies: 1.547, efficiency: 0.9849, interpolate: true}
      - {up_to: 256 KiB, algorithm: pairwise, copies: 1.522, efficiency: 0.97, interpolate: true}
      - {up_to: 1 MiB, algorithm: pairwise, copies: 1.508, efficiency: 0.9625, interpolate: true}
      - {algorithm: pairwise, copies: 1.508, efficiency: 0.9625}
  host_link:
    bandwidth: 12.53 GB/s # fitted to pingpong.csv
    latency: 1.157 us # fitted to pingpong.csv
  node:
    memory_bandwidth: 140.1 GB/s # fitted to calibration.csv
  loopback:
    latency: 551.4 ns # fitted to calibration.csv
  calibrated: {message: 4 MiB, hosts: 2} # how far the timings reach
