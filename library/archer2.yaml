# Written by cutthrough calibrate. Each fitted value names the files that it came from.
#
# The timings cannot determine:
#   where between 256 KiB and 512 KiB the eager limit lies; more sizes would tell
#   how much of the latency is spent on the cores: it is all taken to be on the wire; osu_bw, or timings of send and recv, would tell
#   mpi.beside_compute.slowdown: messages are as fast beside computing; a timing with beside_compute would tell
#   node.speed: it stays as given; HPL's output or timings of DGEMM would tell
#   loopback.bandwidth: it stays as given; a ping-pong on one node would tell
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
      - {up_to: 22 B, algorithm: hierarchical, copies: 1.1, overhead: 1.107 us}
      - {up_to: 256 B, algorithm: bruck, copies: 2.954}
      - {up_to: 4 KiB, algorithm: ring, copies: 2.574}
      - {up_to: 32 KiB, algorithm: ring, copies: 1.008}
      - {up_to: 128 KiB, algorithm: ring, copies: 1.042}
      - {up_to: 512 KiB, algorithm: hierarchical, copies: 0.7456, efficiency: 0.7713}
      - {algorithm: hierarchical, copies: 0.7495, efficiency: 0.8041}
      allreduce: # fitted to calibration.csv
      - {up_to: 22 B, algorithm: recursive-doubling, copies: 0.9532}
      - {up_to: 256 B, algorithm: recursive-doubling, copies: 2.756}
      - {up_to: 4 KiB, algorithm: recursive-doubling, copies: 1.672}
      - {up_to: 32 KiB, algorithm: hierarchical, copies: 0.9849, efficiency: 0.5}
      - {up_to: 128 KiB, algorithm: hierarchical, copies: 0.7474, efficiency: 0.7726}
      - {up_to: 512 KiB, algorithm: rabenseifner, copies: 0.8918, efficiency: 0.7064}
      - {algorithm: rabenseifner, copies: 1.03}
      alltoall: # fitted to calibration.csv
      - {up_to: 22 B, algorithm: hierarchical, overhead: 429.3 ns}
      - {up_to: 256 B, algorithm: bruck, copies: 2.409}
      - {up_to: 4 KiB, algorithm: pairwise, copies: 2.668}
      - {up_to: 32 KiB, algorithm: pairwise, copies: 1.463, efficiency: 0.9889}
      - {up_to: 128 KiB, algorithm: pairwise, copies: 1.547, efficiency: 0.9878}
      - {up_to: 512 KiB, algorithm: pairwise, copies: 1.522, efficiency: 0.9724}
      - {algorithm: pairwise, copies: 1.508, efficiency: 0.9625}
  host_link:
    bandwidth: 12.53 GB/s # fitted to pingpong.csv
    latency: 1.157 us # fitted to pingpong.csv
  node:
    memory_bandwidth: 140.1 GB/s # fitted to calibration.csv
  loopback:
    latency: 551.4 ns # fitted to calibration.csv
  calibrated: {message: 4 MiB, hosts: 2} # how far the timings reach
