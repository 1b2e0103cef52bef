package tables

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// An actor is a role on one host.
type actor struct {
	*Role
	id      int
	host    int32
	in, out []*edge
	// implied is set for the receiver in a host that has no receive table.
	implied bool
	// The actor fires repeats times in an iteration, and firings times in all. Its first firing is for a block that was emitted
	// at firstEmitted, and the others follow by period.
	repeats, firings     int
	firstEmitted, period sim.Time
	isAllDelayed         bool
	// fastestSource is the most blocks in an iteration of any source that reaches it without a delay.
	fastestSource int
}

// An edge is a transmit entry, bound to its route and its receiver. It carries one piece of each block.
type edge struct {
	*Entry
	from, to *actor
	// index is its entry in the receiver's table, or -1 if that has none.
	index int
	// takes and delay are that entry's.
	takes, delay int
	// route is nil for an edge that stays in its host.
	route []routing.Hop
}

func (e *edge) isLocal() bool { return e.from.host == e.to.host && e.route == nil }

// A receiveEntry is an entry of a host's receive table, which joins the tables of the host's roles in order.
type receiveEntry struct {
	*Slot
	actor   *actor
	senders []*edge
}

func (s *Spec) Prepare(context.Context, *model.Machine, *diag.Warnings) (workload.Demand, error) {
	return workload.Demand{}, nil
}

func (s *Spec) Bind(f *fabric.Fabric, warnings *diag.Warnings) error {
	s.fabric = f
	if err := CheckFabric(f, s.At()); err != nil {
		return err
	}
	if routing.Adapts(f.Routing) || f.Routing == routing.Valiant {
		warnings.Ignore(s.At(), "routing", "each entry of a table keeps to one route")
	}
	b := &binder{Spec: s, warnings: warnings, router: f.NewRouter(), receiveTables: make([][]*receiveEntry, f.NICs()), sinks: map[int32]*actor{}}
	if err := b.addActors(); err != nil {
		return err
	}
	for _, from := range slices.Clone(s.actors) {
		for i := range from.Transmit {
			if err := b.addEdge(from, &from.Transmit[i]); err != nil {
				return err
			}
		}
	}
	if err := cmp.Or(b.checkTables(), b.checkFlow(), b.checkVolume()); err != nil {
		return err
	}
	if err := b.setRates(); err != nil {
		return err
	}
	return b.checkMemory()
}

// CheckFabric refuses a network on which no tables can run.
func CheckFabric(f *fabric.Fabric, at diag.Pos) error {
	if f.HasZones() {
		return at.Errorf("the routes in tables name the ports of switches, and a network of zones has no switches").Hint("use another kind of topology")
	}
	return f.NeedEveryEnd("this workload", at)
}

type binder struct {
	*Spec
	router   routing.Router
	warnings *diag.Warnings
	// hasRerouted is set once a route has been replaced by the machine's.
	hasRerouted   bool
	receiveTables [][]*receiveEntry
	// sinks holds the actor that takes what is sent to a host, should that have no receive table.
	sinks map[int32]*actor
}

func (b *binder) addActors() error {
	describedAt := map[int32]diag.Pos{}
	for _, entry := range b.Hosts {
		names, err := model.Expand(entry.Key)
		if err != nil {
			return err
		}
		for _, name := range names {
			host, err := b.fabric.Host(name)
			if err != nil {
				return err
			}
			if first, described := describedAt[host]; described {
				return name.Pos.Errorf("host %s is described twice, first at %s", name.Value, first).
					Hint("name it once, with a list of roles if it has several")
			}
			describedAt[host] = name.Pos
			for i := range entry.Value {
				b.addRole(host, &entry.Value[i])
			}
		}
	}
	return nil
}

// addRole gives a role one actor, or two if it both emits and receives.
func (b *binder) addRole(host int32, role *Role) {
	if role.Source != nil && len(role.Receive) > 0 {
		emitter, consumer := *role, *role
		emitter.Receive, emitter.Rate, emitter.Time, emitter.Work = nil, 0, 0, 0
		consumer.Source, consumer.Transmit = nil, nil
		b.addActor(host, &emitter)
		role = &consumer
	}
	receiver := b.addActor(host, role)
	if receiver.Source == nil && b.sinks[host] == nil {
		b.sinks[host] = receiver
	}
	for i := range role.Receive {
		b.receiveTables[host] = append(b.receiveTables[host], &receiveEntry{Slot: &role.Receive[i], actor: receiver})
	}
}

func (b *binder) addActor(host int32, role *Role) *actor {
	a := &actor{Role: role, id: len(b.actors), host: host}
	b.actors = append(b.actors, a)
	if role.Source != nil {
		b.sources = append(b.sources, a)
	}
	return a
}

func (b *binder) addEdge(from *actor, entry *Entry) error {
	e := &edge{Entry: entry, from: from, index: -1, takes: 1}
	dst, err := b.findRoute(e)
	if err != nil {
		return err
	}
	table, index := b.receiveTables[dst], *cmp.Or(entry.DestIndex, new(0))
	switch receiver := b.fabric.Name(dst); {
	case len(table) == 0 && entry.DestIndex == nil:
		if b.sinks[dst] == nil {
			b.sinks[dst] = b.addActor(dst, &Role{})
			b.sinks[dst].implied = true
		}
		e.to = b.sinks[dst]
	case index >= len(table):
		return entry.At("dest_index").Errorf("dest_index %d is out of range: the receive table of %s has %s", index, receiver, units.Count(len(table), "entry")).
			Hint("count entries from 0, or add one under hosts.%s.receive", receiver)
	case table[index].Size != entry.Size:
		return entry.At("size").Errorf("sizes disagree: %s sends %s to entry %d of %s, which takes %s at %s",
			b.fabric.Name(from.host), entry.Size, index, receiver, table[index].Size, table[index].At("size")).Hint("make them equal")
	default:
		e.to, e.index, e.takes, e.delay = table[index].actor, index, table[index].Takes, table[index].Delay
		table[index].senders = append(table[index].senders, e)
	}
	from.out, e.to.in = append(from.out, e), append(e.to.in, e)
	b.edges = append(b.edges, e)
	return nil
}

// findRoute sets an edge's route, and returns the host at its end.
func (b *binder) findRoute(e *edge) (dst int32, err error) {
	g, src := b.fabric.Graph, e.from.host
	if e.To.Value == "" {
		e.route, dst, err = routing.Follow(g, src, e.Route, e.At("route"))
		return dst, err
	}
	if dst, err = g.Host(e.To); err != nil {
		return 0, err
	}
	if dst != src {
		e.route = routing.Walk(g, b.router, routing.Header{Src: src, Dst: dst, RNG: sim.NewRandom(uint64(src), "tables").For(uint64(dst))})
	}
	// Words cannot name virtual channels, so the machine's own route is kept if they spell it.
	if e.Route == nil || slices.Equal(e.Route, routing.Words(g, e.route)) {
		return dst, nil
	}
	stated, end, err := routing.Follow(g, src, e.Route, e.At("route"))
	if err == nil && end == dst {
		e.route = stated
		return dst, nil
	}
	// A generated tree's ports are not the user's choice, and change with its size and its cabling.
	if b.fabric.Kind == "fat-tree" {
		if !b.hasRerouted {
			b.warnings.Addf("%s: this route does not lead to %s on this fat tree, so it and any like it give way to the machine's own; export the tables again", e.At("route"), g.Name(dst))
		}
		b.hasRerouted = true
		return dst, nil
	}
	if err == nil {
		err = e.At("route").Errorf("the route from %s ends at %s, not at %s", g.Name(src), g.Name(end), g.Name(dst)).
			Hint("correct the route, or leave it out")
	}
	return dst, err
}

func (s *Spec) Routes() (routes [][]routing.Hop) {
	for _, e := range s.edges {
		routes = append(routes, e.route)
	}
	return routes
}

// Groups gives the two ends of each transmit entry.
func (s *Spec) Groups() (pairs [][]int32) {
	for _, e := range s.edges {
		pairs = append(pairs, []int32{e.from.host, e.to.host})
	}
	return pairs
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("tables with %s in all", units.Count(len(s.edges), "transmit entry"))
}
