package collective

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// A symbol is the set of ranks whose inputs a byte holds, and how many were added, which shows any added twice.
type symbol struct {
	ranks [2]uint64
	terms int
}

func input(rank int) (s symbol) {
	s.ranks[rank/64], s.terms = 1<<(rank%64), 1
	return s
}

func (s symbol) plus(other symbol) symbol {
	return symbol{[2]uint64{s.ranks[0] | other.ranks[0], s.ranks[1] | other.ranks[1]}, s.terms + other.terms}
}

func sumOf(first, last int) (s symbol) {
	for rank := first; rank <= last; rank++ {
		s = s.plus(input(rank))
	}
	return s
}

// A player holds a rank's buffer. In an alltoall each cell is the parts that it has for one destination.
type player struct {
	schedule Schedule
	next     int
	cells    []symbol
	sends    []message
	receives []int
}

type message struct {
	Send
	cells map[int]symbol
}

// pack copies a payload from a buffer, or in an alltoall moves it.
func (p *player) pack(t *testing.T, c Call, rank int, send Send) message {
	packed, bytes := message{send, map[int]symbol{}}, int64(0)
	if c.Op < Alltoall {
		for i := range send.Bytes {
			cell := int(send.From+i) % len(p.cells)
			packed.cells[cell] = p.cells[cell]
			if p.cells[cell].terms == 0 {
				t.Fatalf("rank %d sends byte %d, which it lacks", rank, cell)
			}
		}
		return packed
	}
	for cell := int(send.From); cell < int(send.From)+send.Destinations; cell++ {
		if distance := (cell - rank + len(p.cells)) % len(p.cells); distance&send.Bit == send.Bit {
			size := c.Bytes
			if c.Parts != nil {
				size = c.Parts[cell]
			}
			bytes += int64(p.cells[cell].terms) * size
			packed.cells[cell], p.cells[cell] = p.cells[cell], symbol{}
		}
	}
	if bytes != send.Bytes {
		t.Fatalf("rank %d moves %d B in a message of %d B", rank, bytes, send.Bytes)
	}
	return packed
}

// play runs the schedules with synchronous messages, and returns how many there were and their bytes.
func play(t *testing.T, c Call, players []player) (messages, bytes int64) {
	for moved := true; moved; {
		moved = false
		for rank := range players {
			p := &players[rank]
			if len(p.sends)+len(p.receives) == 0 && p.next < p.schedule.Rounds {
				var round Round
				p.schedule.Fill(p.next, &round)
				for _, send := range round.Sends {
					p.sends = append(p.sends, p.pack(t, c, rank, send))
				}
				p.receives, p.next, moved = round.Receives, p.next+1, true
			}
			p.sends = slices.DeleteFunc(p.sends, func(sent message) bool {
				peer := &players[sent.To]
				i := slices.Index(peer.receives, rank)
				if i < 0 || sent.To == rank {
					return false
				}
				for cell, value := range sent.cells {
					if sent.Combines || c.Op >= Alltoall {
						value = value.plus(peer.cells[cell])
					}
					peer.cells[cell] = value
				}
				if c.Op == Barrier {
					peer.cells[0] = peer.cells[0].plus(p.cells[0])
				}
				peer.receives, moved = slices.Delete(peer.receives, i, i+1), true
				messages, bytes = messages+1, bytes+sent.Bytes
				return true
			})
		}
	}
	for rank, p := range players {
		if len(p.sends)+len(p.receives) > 0 {
			t.Fatalf("rank %d is stuck with %v and %v", rank, p.sends, p.receives)
		}
	}
	return messages, bytes
}

// layOut returns, for each cell of a call's buffer, the rank that it belongs to.
func layOut(c Call, order []int) (owners []int) {
	switch c.Op {
	case Barrier:
		return []int{0}
	case Bcast, Reduce, Allreduce, Scan, Exscan:
		return make([]int, c.Bytes)
	case Alltoall, Alltoallv:
		return order
	}
	for _, rank := range order {
		size := c.Bytes
		if c.Parts != nil {
			size = c.Parts[rank]
		}
		owners = append(owners, slices.Repeat([]int{rank}, int(size))...)
	}
	return owners
}

// startAndEnd returns what a rank has in a cell at first, and must have at last. Nothing is asked with no terms.
func startAndEnd(c Call, rank, owner int, prefixes []symbol) (start, end symbol) {
	only := func(holds bool, s symbol) symbol { return map[bool]symbol{true: s}[holds] }
	all := prefixes[len(prefixes)-1]
	switch c.Op {
	case Bcast:
		return only(rank == c.Root, input(c.Root)), input(c.Root)
	case Reduce:
		return input(rank), only(rank == c.Root, all)
	case Scan, Exscan:
		return input(rank), prefixes[rank]
	case ReduceScatter, Alltoall, Alltoallv:
		return input(rank), only(rank == owner, all)
	case Gather, Gatherv:
		return only(rank == owner, input(owner)), only(rank == c.Root, input(owner))
	case Scatter, Scatterv:
		return only(rank == c.Root, input(owner)), only(rank == owner, input(owner))
	case Allgather, Allgatherv:
		return only(rank == owner, input(owner)), input(owner)
	}
	return input(rank), all
}

func check(t *testing.T, c Call, algorithm string, algorithms *Chooser, g *Group) (messages, bytes int64) {
	players, order, prefixes := make([]player, g.Size), make([]int, g.Size), make([]symbol, g.Size)
	for rank := range players {
		players[rank].schedule, order[rank], prefixes[rank] = Plan(c, algorithms, g, rank), rank, sumOf(0, rank)
	}
	if algorithm == hierarchical && g.Size > 1 {
		order = g.order
	}
	owners := layOut(c, order)
	for rank := range players {
		for _, owner := range owners {
			start, _ := startAndEnd(c, rank, owner, prefixes)
			players[rank].cells = append(players[rank].cells, start)
		}
	}
	messages, bytes = play(t, c, players)
	for rank, p := range players {
		for cell, got := range p.cells {
			if _, want := startAndEnd(c, rank, owners[cell], prefixes); want.terms > 0 && (got.ranks != want.ranks || got.terms != want.terms && c.Op != Barrier) {
				t.Fatalf("%s on %d ranks: rank %d ends with %v in cell %d, want %v", c, g.Size, rank, got, cell, want)
			}
		}
	}
	return messages, bytes
}

// textbook returns the bytes that all p ranks move together, in vectors or parts; or for a barrier, its messages.
// There are so many ranks on each node, and the root is on the first.
func textbook(name string, p int, nodes []int) float64 {
	floor, ceiling := bits.Len(uint(p))-1, bits.Len(uint(p-1))
	hypercube, extra := 1<<floor, p-1<<floor
	doubling := func(p int) int { d := bits.Len(uint(p)) - 1; return d<<d + 2*(p-1<<d) }
	// In a binomial tree, member i's part crosses one edge for each bit of i; and so in Bruck's alltoall.
	hops, nodeHops, squares, scan := 0, 0, 0, 0
	for i := range p {
		hops += bits.OnesCount(uint(i))
	}
	for i, size := range nodes {
		nodeHops, squares = nodeHops+size*bits.OnesCount(uint(i)), squares+size*size
	}
	for k := range ceiling {
		scan += p - 1<<k
	}
	n := len(nodes)
	counts := map[string]int{
		"barrier dissemination,barrier bruck":                     p * ceiling,
		"barrier recursive-doubling,allreduce recursive-doubling": doubling(p),
		"barrier linear,barrier binomial,allreduce ring,allreduce reduce-bcast,allreduce binomial,allreduce linear,allreduce rabenseifner": 2 * (p - 1),
		"bcast binomial,bcast linear,bcast hierarchical,reduce binomial,reduce binary,reduce linear,reduce hierarchical":                   p - 1,
		"scan linear,gather linear,scatter linear,reduce sequential,gather sequential,scatter sequential":                                  p - 1,
		"scan direct":                              p * (p - 1) / 2,
		"barrier hierarchical":                     2*(p-n) + n*bits.Len(uint(n-1)),
		"allreduce hierarchical":                   2*(p-n) + doubling(n),
		"scan recursive-doubling":                  scan,
		"gather binomial,scatter binomial":         hops,
		"gather hierarchical,scatter hierarchical": p - n + nodeHops,
		"reduce-scatter pairwise,reduce-scatter linear,reduce-scatter ring,alltoall pairwise,alltoall pairwise-xor,alltoall ring,alltoall linear,alltoall batched": p * (p - 1),
		"allgather ring,allgather pairwise,allgather linear,allgather bruck,allgather dissemination,allgather recursive-doubling,allgather neighbour-exchange":     p * (p - 1),
		"reduce-scatter reduce-scatterv": p*(p-1) + p - 1,
		"reduce-scatter rabenseifner":    p*(p-1) + extra,
		"allgather hierarchical":         p - n + p*(p-1),
		"alltoall bruck":                 p * hops,
		"alltoall hierarchical":          2*p*(p-n) + p*p - squares,
	}
	for names, count := range counts {
		if slices.Contains(strings.Split(names, ","), name) {
			return float64(count)
		}
	}
	return map[string]float64{
		"bcast scatter-allgather": float64(p-1) + float64(hops)/float64(p),
		"bcast ring":              float64(p-1) + float64(hops)/float64(p),
		"reduce rabenseifner":     float64(extra+hypercube-1+min(extra, 1)) + float64(floor)/2,
	}[name]
}

func choose(t *testing.T, text string) (*Chooser, error) {
	tree, err := config.Parse([]byte("collectives: {"+text+"}"), "test.yaml", "")
	if err != nil {
		t.Fatal(err)
	}
	rules := new(model.MPI)
	err = config.Decode(tree, "mpi", rules)
	return NewChooser(rules, new(usage.Set)), err
}

func TestEveryAlgorithmGivesTheRightResultWithTheTextbooksBytes(t *testing.T) {
	counts := []int{101}
	for ranks := range 33 {
		counts = append(counts, ranks+1)
	}
	for op := range Alltoallv + 1 {
		for _, algorithm := range model.Algorithms(op.String()) {
			name := fmt.Sprint(op, " ", algorithm)
			t.Run(name, func(t *testing.T) {
				algorithms, _ := choose(t, fmt.Sprintf("%s: %s", op, algorithm))
				for _, ranks := range counts {
					// Ranks are dealt to nodes in turn, so that a node's are not neighbours.
					nodes := make([]int, (ranks+3)/4)
					for rank := range ranks {
						nodes[rank%len(nodes)]++
					}
					g := &Group{Size: ranks, HostOf: func(rank int) int32 { return int32(rank % len(nodes)) }}
					even, uneven := Call{Op: op, Bytes: 2}, Call{Op: op, Bytes: 2}
					if op >= Bcast && op <= Allreduce {
						even.Bytes, uneven.Bytes = int64(ranks), 37
						if algorithm == rabenseifner {
							even.Bytes = 64
						}
					}
					if op.HasRoot() {
						uneven.Root = ranks * 2 / 3
					}
					if op == ReduceScatter || op == Allgatherv || op == Alltoallv {
						for uneven.Bytes = 0; len(uneven.Parts) < ranks; {
							uneven.Parts = append(uneven.Parts, int64(len(uneven.Parts)*7%4))
						}
					}
					check(t, uneven, algorithm, algorithms, g)
					moved, bytes := check(t, even, algorithm, algorithms, g)
					got := float64(bytes) / float64(even.Bytes)
					if op == Barrier {
						got = float64(moved)
					}
					plain := strings.NewReplacer("allgatherv", "allgather", "alltoallv", "alltoall").Replace(name)
					testkit.Near(t, got, textbook(plain, ranks, nodes), 1e-12, "%d ranks", ranks)
				}
			})
		}
	}
}

func TestTheRootedVectorFormsAndExscan(t *testing.T) {
	algorithms, _ := choose(t, "scan: recursive-doubling")
	for _, c := range []Call{{Op: Scatterv, Root: 3, Parts: []int64{1, 20, 0, 4, 5}}, {Op: Gatherv, Root: 2, Bytes: 6}, {Op: Exscan, Bytes: 3}} {
		if _, bytes := check(t, c, "", algorithms, &Group{Size: 5}); bytes != map[Op]int64{Scatterv: 26, Gatherv: 24, Exscan: 24}[c.Op] {
			t.Errorf("%s moves %d B", c, bytes)
		}
	}
}

func TestATableChoosesBySizeAndRanks(t *testing.T) {
	algorithms, err := choose(t, "allreduce: [{up_to: 1 kB, up_to_ranks: 8, algorithm: linear}, {up_to: 1 kB, algorithm: binomial}, {algorithm: ring}]")
	if c := algorithms; err != nil || c.algorithm(Allreduce, 1000, 8) != linear || c.algorithm(Allreduce, 1000, 9) != binomial || c.algorithm(Allreduce, 1001, 2) != ring {
		t.Errorf("got %v, %v", c.tables[Allreduce], err)
	}
	for text, want := range map[string]string{
		"bcast: [{up_to: 1 kB, algorithm: linear}]":       "leaves some calls without",
		"bcast: [{algorithm: linear}, {algorithm: ring}]": "never used",
		"bcast: [{up_to: 1 B, algorithm: bruck}]":         `unknown bcast "bruck"`,
		"bcast: [{up_to: 1 B, algorithm: ring}, {up_to: 9 B, algorithm: linear, interpolate: true}, {algorithm: ring}]": "none to interpolate from",
		"bcast: [{upto: 1 B, algorithm: ring}]": `did you mean "up_to"`,
	} {
		_, err := choose(t, text)
		testkit.ErrorHas(t, err, want)
	}
}
