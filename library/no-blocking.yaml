# The example `blocking` without its contention: a second trunk takes b's packet to d, and a starts when e has finished.
# No packet waits, so each arrives 405 us after its block was emitted. All values are assumed.
cutthrough: 1
description: The same three packets with no contention
include: blocking
machine:
  topology:
    kind: wired
    hosts: [a, b, c, d, e]
    switches: {s0: 4, s1: 8}
    cables:
      - a,b -- s0:[0-1]
      - s0:[3,2] -- s1:[0,4]
      - c,d,e -- s1:[1-3]
workload:
  hosts:
    a: {source: {start: 400 us}}
    b:
      transmit:
        - {size: "${size}", route: [2, 2], dest_index: 0}
    c:                                # two roles, so that each packet is a block of its own
      - receive: [{size: "${size}"}]
      - receive: [{size: "${size}"}]
