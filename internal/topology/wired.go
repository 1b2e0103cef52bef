package topology

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

func (b *builder) wired(spec *model.Wired) error {
	w := &wiring{exposed: map[string]document.Text{}, portsOf: map[string][]string{}}
	if err := w.flatten(b.machine, &spec.Assembly, spec.Origin, ""); err != nil {
		return err
	}
	if len(w.hosts) == 0 {
		return spec.At("hosts").Errorf("there are no hosts").Hint(`try hosts: ["n[0-3]"]`)
	}
	if err := b.lay(w); err != nil {
		return err
	}
	b.exposed, b.portsOf = w.exposed, w.portsOf
	return b.checkReachable(w.hosts)
}

func (b *builder) lay(w *wiring) error {
	if err := b.addHosts(model.Hosts{Names: w.hosts}, len(w.hosts)); err != nil {
		return err
	}
	names := slices.Clone(w.hosts)
	for _, s := range w.switches {
		if _, err := b.addSwitch(s.name.Value, s.ports); err != nil {
			return err
		}
		names = append(names, s.name)
	}
	if err := checkUnique(names); err != nil {
		return err
	}
	cabledAt := map[int32]diag.Pos{}
	for _, cable := range w.cables {
		if err := b.addCable(cable, cabledAt); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) addCable(cable wiredCable, cabledAt map[int32]diag.Pos) (err error) {
	var ports [2]int32
	for i, end := range cable.ends {
		if ports[i], err = b.FindPort(end); err != nil {
			return err
		}
		if first, taken := cabledAt[ports[i]]; taken {
			return end.Pos.Errorf("%s is cabled twice, first at %s", b.PortName(ports[i]), first).
				Hint("%s", b.freePort(b.Owner[ports[i]], cabledAt))
		}
		cabledAt[ports[i]] = end.Pos
	}
	b.connect(ports[0], ports[1])
	b.changeLink(ports[0], cable.link)
	return nil
}

func (b *builder) freePort(node int32, cabledAt map[int32]diag.Pos) string {
	if b.IsHost(node) {
		return "a host has one port: remove one of the cables"
	}
	for port, end := b.Ports(node); port < end; port++ {
		if _, taken := cabledAt[port]; !taken {
			return "use a port that is still free, such as " + b.PortName(port)
		}
	}
	return "give " + b.Name(node) + " more ports"
}

func (b *builder) checkReachable(hosts []document.Text) error {
	for host, name := range hosts {
		if b.Peer[host] == Unused {
			return name.Pos.Errorf("host %s is unreachable: it has no cable", name.Value).
				Hint("add a cable such as %s -- SWITCH:PORT, or remove the host", name.Value)
		}
	}
	distance, _ := b.Distances(0)
	for host, name := range hosts {
		if distance[host] < 0 {
			return name.Pos.Errorf("host %s is unreachable from %s", name.Value, b.Name(0)).
				Hint("add a cable that joins their parts of the network")
		}
	}
	return nil
}

// Distances returns the cables between a node and every other, or -1, and the reachable nodes from near to far.
func (g *Graph) Distances(from int32) (distance, order []int32) {
	distance = make([]int32, g.Nodes())
	for node := range distance {
		distance[node] = -1
	}
	distance[from], order = 0, append(make([]int32, 0, g.Nodes()), from)
	for i := 0; i < len(order); i++ {
		for port, end := g.Ports(order[i]); port < end; port++ {
			if next := g.Neighbour(port); next != Unused && distance[next] < 0 {
				distance[next], order = distance[order[i]]+1, append(order, next)
			}
		}
	}
	return distance, order
}
