# A program of your own, in Starlark. This one is the built-in halo. A file that holds just the script is an input too.
cutthrough: 1
description: A halo exchange written as a script, to start your own from
workload:
  kind: script
  params: {steps: 10, work: 50 Mflop, face: 128 KiB}
  source: |
    def neighbours(rank, ranks):
        found, stride = [], 1
        for side in dims(ranks, 3):
            at = rank // stride % side
            found += [rank + ((at + way) % side - at) * stride for way in (1, -1)]
            stride *= side
        return found

    def main(rank, ranks):
        peers = neighbours(rank, ranks)
        for _ in range(params["steps"]):
            compute(params["work"])
            requests = [irecv(peer, tag = face ^ 1) for face, peer in enumerate(peers)]
            requests += [isend(peer, params["face"], tag = face) for face, peer in enumerate(peers)]
            wait(requests)
            allreduce(8)
