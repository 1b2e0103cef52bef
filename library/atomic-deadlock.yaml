# Four hosts round one square of ATOMIC's mesh each send a packet to the opposite corner:
#   s4 -- s5
#   |     |
#   s0 -- s1
# A mesh cannot deadlock if every route goes along x before y, but a chip obeys whatever route the sender wrote. Here n1
# and n4 go along y first, so each packet holds one side of the square and waits for the next. `run` and `check` exit 3.
# With --set order=x-first both succeed. That ATOMIC could deadlock is its designers' account; this case is assumed.
cutthrough: 1
description: Source routes that break dimension order deadlock ATOMIC's mesh
include: atomic
params:
  order: y-first
  size: 1500 B
  routes:                                           # ports 1 to 4 lead along +x, -x, +y and -y, and port 0 to the host
    y-first: {n1: [3, 2, 0], n4: [4, 1, 0]}
    x-first: {n1: [2, 3, 0], n4: [1, 4, 0]}
workload:
  kind: tables
  hosts:
    n0:
      source: {blocks: 1}
      transmit: [{size: "${size}", route: [1, 3, 0], dest_index: 0}]
      receive: [{size: "${size}"}]
    n1:
      source: {blocks: 1}
      transmit: [{size: "${size}", route: "${routes[order]['n1']}", dest_index: 0}]
      receive: [{size: "${size}"}]
    n4:
      source: {blocks: 1}
      transmit: [{size: "${size}", route: "${routes[order]['n4']}", dest_index: 0}]
      receive: [{size: "${size}"}]
    n5:
      source: {blocks: 1}
      transmit: [{size: "${size}", route: [2, 4, 0], dest_index: 0}]
      receive: [{size: "${size}"}]
