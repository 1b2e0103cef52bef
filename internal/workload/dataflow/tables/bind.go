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

// A station is a role on one host.
type station struct {
	*Role
	id      int
	host    int32
	in, out []*piece
	// implied is set for the receiver in a host that has no receive table.
	implied bool
}

// A piece is a transmit entry, bound to its route and its receiver.
type piece struct {
	*Entry
	from, to *station
	// index is its entry in the receiver's table, or -1 if that has none.
	index int
	// route is nil for a piece that stays in its host.
	route []routing.Hop
}

func (p *piece) isLocal() bool { return p.from.host == p.to.host && p.route == nil }

// A place is an entry of a host's receive table, which is those of its roles in order.
type place struct {
	*Slot
	station *station
	senders []*piece
}

func (s *Spec) Prepare(_ context.Context, m *model.Machine, _ *diag.Warnings) (workload.Demand, error) {
	_, s.isOnGeneratedTree = m.Topology.Spec.(*model.FatTree)
	return workload.Demand{}, nil
}

func (s *Spec) Bind(f *fabric.Fabric, warnings *diag.Warnings) error {
	s.fabric = f
	if f.Places != nil {
		return s.At().Errorf("tables hold route words, which a network of zones has no switches for").Hint("use another kind of topology")
	}
	if err := f.NeedEveryEnd("this workload", s.At()); err != nil {
		return err
	}
	if routing.Adapts(f.Routing) || f.Routing == routing.Valiant {
		warnings.Ignore(s.At(), "routing", "each entry of a table keeps to one route")
	}
	b := &binder{Spec: s, warnings: warnings, router: f.NewRouter(), places: make([][]*place, f.Ends), sinks: map[int32]*station{}}
	if err := b.addStations(); err != nil {
		return err
	}
	for _, from := range slices.Clone(s.stations) {
		for i := range from.Transmit {
			if err := b.addPiece(from, &from.Transmit[i]); err != nil {
				return err
			}
		}
	}
	err := cmp.Or(b.checkPlaces(warnings), b.checkFlow(), b.checkVolume())
	if err != nil {
		return err
	}
	return b.checkMemory()
}

type binder struct {
	*Spec
	router   routing.Router
	warnings *diag.Warnings
	// hasRerouted is set once a route has been replaced by the machine's.
	hasRerouted bool
	places      [][]*place
	// sinks holds the station that takes what is sent to a host, should that have no receive table.
	sinks map[int32]*station
}

func (b *binder) addStations() error {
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

// addRole gives a role one station, or two if it both emits and receives.
func (b *binder) addRole(host int32, role *Role) {
	receiver := b.addStation(host, role)
	if role.Source != nil && len(role.Receive) > 0 {
		emitter, consumer := *role, *role
		emitter.Receive, emitter.Rate, emitter.Time, receiver.Role = nil, 0, 0, &emitter
		consumer.Source, consumer.Transmit = nil, nil
		receiver = b.addStation(host, &consumer)
	}
	if receiver.Source == nil && b.sinks[host] == nil {
		b.sinks[host] = receiver
	}
	for i := range role.Receive {
		b.places[host] = append(b.places[host], &place{Slot: &role.Receive[i], station: receiver})
	}
}

func (b *binder) addStation(host int32, role *Role) *station {
	b.stations = append(b.stations, &station{Role: role, id: len(b.stations), host: host})
	return b.stations[len(b.stations)-1]
}

func (b *binder) addPiece(from *station, e *Entry) error {
	p := &piece{Entry: e, from: from, index: -1}
	dst, err := b.findRoute(p)
	if err != nil {
		return err
	}
	table, index := b.places[dst], *cmp.Or(e.DestIndex, new(0))
	switch receiver := b.fabric.Name(dst); {
	case len(table) == 0 && e.DestIndex == nil:
		if b.sinks[dst] == nil {
			b.sinks[dst] = b.addStation(dst, &Role{})
			b.sinks[dst].implied = true
		}
		p.to = b.sinks[dst]
	case index >= len(table):
		return e.At("dest_index").Errorf("dest_index %d is out of range: the receive table of %s has %s", index, receiver, units.Count(len(table), "entry")).
			Hint("count entries from 0, or add one under hosts.%s.receive", receiver)
	case table[index].Size != e.Size:
		return e.At("size").Errorf("sizes disagree: %s sends %s to entry %d of %s, which takes %s at %s",
			b.fabric.Name(from.host), e.Size, index, receiver, table[index].Size, table[index].At("size")).Hint("make them equal")
	default:
		p.to, p.index, table[index].senders = table[index].station, index, append(table[index].senders, p)
	}
	from.out, p.to.in = append(from.out, p), append(p.to.in, p)
	return nil
}

// findRoute sets a piece's route, and returns the host at its end.
func (b *binder) findRoute(p *piece) (dst int32, err error) {
	g, src := b.fabric.Graph, p.from.host
	if p.To.Value == "" {
		p.route, dst, err = routing.Follow(g, src, p.Route, p.At("route"))
		return dst, err
	}
	if dst, err = g.Host(p.To); err != nil {
		return 0, err
	}
	if dst != src {
		p.route = routing.Walk(g, b.router, routing.Header{Src: src, Dst: dst, RNG: sim.NewRandom(uint64(src), "tables").For(uint64(dst))})
	}
	// Words cannot name virtual channels, so the machine's own route is kept if they spell it.
	if p.Route == nil || slices.Equal(p.Route, routing.Words(g, p.route)) {
		return dst, nil
	}
	stated, end, err := routing.Follow(g, src, p.Route, p.At("route"))
	if err == nil && end == dst {
		p.route = stated
		return dst, nil
	}
	// A generated tree's ports are not the user's choice, and change with its size and its cabling.
	if b.isOnGeneratedTree {
		if !b.hasRerouted {
			b.warnings.Addf("%s: this route does not lead to %s on this fat tree, so it and any like it give way to the machine's own; export the tables again", p.At("route"), g.Name(dst))
		}
		b.hasRerouted = true
		return dst, nil
	}
	if err == nil {
		err = p.At("route").Errorf("the route from %s ends at %s, not at %s", g.Name(src), g.Name(end), g.Name(dst)).
			Hint("correct the route, or leave it out")
	}
	return dst, err
}

func (s *Spec) Routes() [][]routing.Hop {
	var routes [][]routing.Hop
	for _, st := range s.stations {
		for _, p := range st.out {
			routes = append(routes, p.route)
		}
	}
	return routes
}

// Groups gives the two ends of each transmit entry.
func (s *Spec) Groups() (pairs [][]int32) {
	for _, st := range s.stations {
		for _, p := range st.out {
			pairs = append(pairs, []int32{p.from.host, p.to.host})
		}
	}
	return pairs
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("tables with %s in all", units.Count(len(s.Routes()), "transmit entry"))
}
