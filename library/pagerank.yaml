# For a graph of your own: --set workload.matrix=FILE.mtx, whose entries link a row's page to a column's.
cutthrough: 1
description: PageRank, as a stream program
workload:
  kind: stream
  params: {pages: 5000, steps: 10, damping: 0.85}
  source: |
    def graph():
        m = matrix()
        if m:
            return max(m.rows, m.columns), m.row, m.column
        pages, dice, links = params["pages"], 1, []
        for page in range(pages):
            for _ in range(page % 16):
                dice = dice * 48271 % 2147483647
                links.append((page, int(pages * math.pow(dice / 2147483647, 2))))  # The first pages are popular.
        return [pages] + [array(ends) for ends in zip(*links)]

    def one(_):
        return [1]

    def share(rank, links):
        has_links = less(0, links[0])
        total("stranded", where(has_links, 0, rank[0]))
        return [where(has_links, rank[0] / links[0], 0)]

    def program():
        pages, sources, targets = graph()
        damping, ranks, links, shares, inflow = params["damping"], array([1 / pages] * pages), zeros(pages), zeros(pages), zeros(pages)
        linking = read(sources)
        run(scatter_add(apply(one, linking), links, linking))
        for _ in range(params["steps"]):
            stranded = run(write(apply(share, read(ranks), read(links)), shares))["stranded"]
            run(scatter_add(gather(shares, read(sources)), inflow, read(targets)))

            def damp(given):
                return [(1 - damping + damping * stranded) / pages + damping * given[0]], [0]

            new, nothing = apply(damp, read(inflow))
            run(write(new, ranks), write(nothing, inflow))
        metric("highest_rank", max([ranks[i] for i in range(pages)]))
        return ranks
