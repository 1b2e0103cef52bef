# An irregular Myrinet: five switches of three sizes, a doubled trunk, a loop, a loop-back cable and a spur.
cutthrough: 1
include: myrinet-2000
machine:
  topology:
    kind: wired
    hosts: ["h[0-11]"]
    switches: {a: 16, b: 8, c: 8, d: 4, e: 8}
    cables:
      - h[0-3] -- a:[0-3]
      - h[4-6] -- b:[0-2]
      - h[7-8] -- c:[0-1]
      - h9 -- d:0
      - h[10-11] -- e:[0-1]
      - a:8 -- b:7
      - a:9 -- b:6
      - b:5 -- c:7
      - c:6 -- d:3
      - d:2 -- e:7
      - {ends: "e:6 -- a:15", length: 60 m, medium: fibre}
  mapper: {pause: 10 ms}
workload: {kind: traffic, size: 4 KiB, load: 0.05, measure: 200 ms}
