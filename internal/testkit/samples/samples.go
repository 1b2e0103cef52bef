// Package samples holds a small, clean file of each format, with invented figures. Tests rewrite them, and fuzzers begin from them.
package samples

const Model = `cutthrough: 1
# Two pairs of hosts
description: a lab
params: {size: 64 kB, scale: 1.5}
machine:
  link: &cable {bandwidth: 12.5 GB/s, latency: 50 ns}
  host_link: *cable
  node:
    speed: 2.5 Gflop/s
  topology:
    kind: wired
    hosts: "n[0-3]"
    switches: {left: 4, right: 4}
    cables:
      - n[0-1] -- left:[0-1]
      - n[2-3] -- right:[0-1]
      - ends: left:3 -- right:3
        latency: 0.5 us
workload:
  kind: collective
  op: alltoall
  size: ${scale * size}
`

const JSON = `{
  "cutthrough": 1,
  "description": "a lab",
  "machine": {
    "node": {"speed": "50 Gflop/s"},
    "link": {"bandwidth": "12.5 GB/s", "latency": "50 ns"},
    "topology": {"kind": "star", "hosts": ["left", "right"]}
  }
}
`

const Cluster = `<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config>
    <prop id="smpi/os" value="0:1e-6:1e-10;4096:2e-6:1e-10"/>
  </config>
  <cluster id="lab" prefix="left" suffix="" radical="0-3" speed="2.5Gf" bw="1.25GBps" lat="1.5us"
           topology="FAT_TREE" topo_parameters="2;2,2;1,2;1,1"/>
</platform>
`

const Zones = `<?xml version="1.0"?>
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="rack" prefix="n" suffix="" radical="0-0" speed="1Gf" bw="2.5GBps" lat="1us" router_id="out"
             bb_bw="1GBps" bb_lat="1us" bb_sharing_policy="FATPIPE"/>
    <zone id="lab" routing="Floyd">
      <host id="left" speed="2.5Gf"/>
      <host id="right" speed="2.5Gf"/>
      <link id="wire" bandwidth="1.25GBps" latency="1.5us" sharing_policy="SPLITDUPLEX"/>
      <route src="left" dst="right"><link_ctn id="wire" direction="UP"/></route>
    </zone>
    <link id="trunk" bandwidth="10Gbps" latency="20us"/>
    <zoneRoute src="rack" dst="lab" gw_src="out" gw_dst="left"><link_ctn id="trunk"/></zoneRoute>
  </zone>
</platform>
`

const Trace = `0 init
0 compute 1.5e6
0 isend 1 7 1024 0
0 wait 0 1 7
0 allreduce 16 0 0
0 sendRecv 8 1 8 1 0 0
1 init
1 recv 0 7 1024 0
1 allreduce 16 0 0
1 sendRecv 8 0 8 0 0 0
1 sleep 0.25
`

const Schedule = `num_ranks 2
rank 0 {
  left: calc 1500 // A comment
  l2: send 1024b to 1 tag 7 cpu 0 nic 0
  l2 requires left
}
/* And another */
rank 1 {
  l1: recv 1024b from -1 tag 7
  l2: calc 2500
  l2 irequires l1
}
`

const DOT = `graph lab {
  edge [bandwidth="12.5 GB/s"];
  "left" [kind=switch];
  {n0 n1} -- "left";
  subgraph far { n2 -- right; n3 -- right }
  "left":3 -- right:3 [latency="0.5 us"];
}
`

const InfiniBand = `# Topology file
vendid=0x2c9
Switch 36 "S-a1" # "MF0;leaf:MQM8700/U1" enhanced port 0 lid 1 lmc 0
[1] "H-b1"[1](b1) # "left0 HCA-1" lid 2 4xHDR
[2] "H-b2"[1](b2) # "left1 mlx5_0" lid 3 4xEDR
[36] "H-c1"[1](c1) # "Mellanox Technologies Aggregation Node" lid 4 4xHDR

Ca 1 "H-b1" # "left0 HCA-1"
[1](b1) "S-a1"[1] # lid 2 lmc 0 "MF0;leaf:MQM8700/U1" lid 1 4xHDR

Ca 1 "H-b2" # "left1 mlx5_0"
[1](b2) "S-a1"[2] # lid 3 lmc 0 "MF0;leaf:MQM8700/U1" lid 1 4xEDR
`

const Slurm = `SwitchName="left" Nodes=n[0-1]
SwitchName=right Nodes=n[2-3] # A comment
SwitchName=top \
  Switches="left,right"
`

const HPLInput = `HPLinpack benchmark input file
A lab
HPL.out  output file name
6        device out
2        # of problems sizes (N)
512 768  Ns
1        # of NBs
64       NBs
0        PMAP
1        # of grids
2        Ps
2        Qs
16.0     threshold
1        # of panel fact
2        PFACTs
1        # of stopping criteria
4        NBMINs
1        # of panels in recursion
2        NDIVs
1        # of recursive panel fact
1        RFACTs
1        # of broadcasts
1        BCASTs
1        # of depths
1        DEPTHs
2        SWAP
64       swapping threshold
`

const HPLOutput = `SWAP   : Mix (threshold = 32)
T/V                N    NB     P     Q               Time                 Gflops
WR11C2R4        3000   100     1     1               1.80             1.0008e+01
||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   2.50000000e-03 ...... PASSED
`

const OSU = `# OSU MPI Latency Test v5.6.2
# Size          Latency (us)
0                       1.50
8                       1.51
1024                    1.62
65536                   8.05
262144                 27.71
1048576               106.36
`

const Intel = `#    Intel(R) MPI Benchmarks 2019, MPI-1 part
# Maximum message length in bytes:   1048576
# Benchmarking PingPong
# #processes = 2
   #bytes #repetitions      t[usec]   Mbytes/sec
        0         1000         1.50         0.00
        8         1000         1.51         5.30
     1024         1000         1.62       632.10
    65536          640         8.05      8141.12
   262144          160        27.71      9460.27
  1048576           40       106.36      9858.74
`

const CSV = `call,bytes,time_ns,site
one_way,0,1500,left
one_way,8,1510.5,left
one_way,1024,1620,left
one_way,65536,8050,left
one_way,262144,27710.25,left
one_way,1048576,106360,left
`

const Particles = `name,m,x,y,z,vx,vy,vz
left,1,0.5,0,0,0,1,0
right,2,-0.25,0,0,0,-1,0
`

const Gro = `Water, left to settle
    6
    1SOL     OW    1   0.200   0.200   0.200
    1SOL    HW1    2   0.300   0.200   0.200
    1SOL    HW2    3   0.167   0.294   0.200
    2SOL     OW    4   0.500   0.300   0.200
    2SOL    HW1    5   0.600   0.300   0.200
    2SOL    HW2    6   0.467   0.394   0.200
   2.50000   2.50000   2.50000
`

const XYZ = `6
Lattice="25.0 0 0 0 25.0 0 0 0 25.0" left to settle
O 2.000 2.000 2.000
H 3.000 2.000 2.000
H 1.670 2.940 2.000
O 5.000 3.000 2.000
H 6.000 3.000 2.000
H 4.670 3.940 2.000
`

const Matrix = `%%MatrixMarket matrix coordinate real symmetric
% The left half
3 3 4
1 1 4.5
2 1 -1.25e0
2 2 4
3 3 7.75
`

const Script = `# A ring
def main(rank, ranks):
    left = (rank - 1) % ranks
    for step in range(2):
        compute(1.5 * Mflop)
        request = irecv(left)
        send((rank + 1) % ranks, 4 * KiB)
        wait(request)
`

// BookSimsDragonfly is a setting for BookSim's dragonfly of 72 hosts.
const BookSimsDragonfly = "machine={link: {bandwidth: 1 GB/s, latency: 10 ns}, host_link: {latency: 1 ns}, switch: {latency: 3 ns, gap: 1 ns, buffer: 256 B}, " +
	"topology: {kind: dragonfly, groups: 9, switches_per_group: 4, hosts_per_switch: 2, global_link: {latency: 100 ns}}}"
