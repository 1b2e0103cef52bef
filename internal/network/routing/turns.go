package routing

// A turnWalker reports, once each, the pairs of hops that follow each other on a shortest router's routes.
type turnWalker struct {
	*shortest
	depend func(from, to Hop)
	table  table
	// dst is the end whose routes are being walked, and seenFor holds 1 more than that for the switches that they have passed.
	dst     int32
	seenFor []int32
	// reported holds a set of bits for each port: the turns from it that have been reported.
	reported [][]uint64
}

// walkTo follows the routes from every host to those of one switch.
func (w *turnWalker) walkTo(last int32) {
	w.maker.fill(&w.table, last)
	for port, end := w.Ports(w.Ends + last); port < end; port++ {
		if w.dst = w.Peer[port]; w.dst < 0 || !w.IsHost(w.dst) {
			continue
		}
		for _, leaf := range w.Trunks().Leaves {
			w.follow(w.Ends + leaf)
		}
		if w.varies {
			return // The switch's other hosts have the same routes.
		}
	}
}

func (w *turnWalker) follow(node int32) {
	if w.seenFor[node-w.Ends] == w.dst+1 {
		return
	}
	w.seenFor[node-w.Ends] = w.dst + 1
	for _, from := range w.choices(&w.table, node, w.dst) {
		next := w.Neighbour(from)
		for _, to := range w.choices(&w.table, next, w.dst) {
			w.report(w.hop(&w.table, from), w.hop(&w.table, to))
		}
		w.follow(next)
	}
}

// report knows a turn by its ports and the sum of its classes, which are equal or one apart.
func (w *turnWalker) report(from, to Hop) {
	first, end := w.Ports(w.Owner[to.Port])
	turn := (to.Class+from.Class+2)*(end-first) + to.Port - first
	words := &w.reported[from.Port]
	if missing := int(turn/64) + 1 - len(*words); missing > 0 {
		*words = append(*words, make([]uint64, missing)...)
	}
	if word, bit := &(*words)[turn/64], uint64(1)<<(turn%64); *word&bit == 0 {
		*word |= bit
		w.depend(from, to)
	}
}
