package topology

import (
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

func (b *builder) wired(spec *model.Wired) error {
	hosts, err := model.Expand(spec.Hosts...)
	if err != nil {
		return err
	}
	if len(hosts) == 0 {
		return spec.At("hosts").Errorf("there are no hosts").Hint(`try hosts: ["n[0-3]"]`)
	}
	if err := b.addHosts(model.Hosts{Names: hosts}, len(hosts)); err != nil {
		return err
	}
	switches, err := b.addSwitches(spec.Switches)
	if err != nil {
		return err
	}
	if err := checkUnique(append(hosts, switches...)); err != nil {
		return err
	}
	cabledAt := map[int32]diag.Pos{}
	for _, cable := range spec.Cables {
		if err := b.addCables(cable, cabledAt); err != nil {
			return err
		}
	}
	return b.checkReachable(hosts)
}

func (b *builder) addSwitches(declared document.Map[int]) ([]document.Text, error) {
	var all []document.Text
	for _, entry := range declared {
		names, err := model.Expand(entry.Key)
		if err != nil {
			return nil, err
		}
		if entry.Value == 0 {
			return nil, entry.Key.Pos.Errorf("switch %s has no ports", entry.Key.Value).Hint("give their number, such as 8")
		}
		for _, name := range names {
			if _, err := b.addSwitch(name.Value, entry.Value); err != nil {
				return nil, err
			}
		}
		all = append(all, names...)
	}
	return all, nil
}

func (b *builder) addCables(cable model.Cable, cabledAt map[int32]diag.Pos) error {
	at := cable.Ends.Pos
	left, right, ok := strings.Cut(cable.Ends.Value, " -- ")
	if !ok {
		left, right, ok = strings.Cut(cable.Ends.Value, "--")
	}
	if !ok {
		return at.Errorf("the cable %q does not have two ends", cable.Ends.Value).Hint("write it as a -- s0:0")
	}
	pairs, err := pairUp(document.Text{Value: left, Pos: at}, document.Text{Value: right, Pos: at})
	if err != nil {
		return err
	}
	for _, pair := range pairs {
		var ports [2]int32
		for i, end := range pair {
			if ports[i], err = b.FindPort(end); err != nil {
				return err
			}
			if first, taken := cabledAt[ports[i]]; taken {
				return at.Errorf("%s is cabled twice, first at %s", b.PortName(ports[i]), first).
					Hint("%s", b.freePort(b.Owner[ports[i]], cabledAt))
			}
			cabledAt[ports[i]] = at
		}
		b.connect(ports[0], ports[1])
		b.setLink(ports[0], cable.Link)
	}
	return nil
}

// pairUp expands two patterns and pairs them element by element.
func pairUp(left, right document.Text) ([][2]document.Text, error) {
	lefts, err := model.Expand(left)
	if err != nil {
		return nil, err
	}
	rights, err := model.Expand(right)
	if err != nil {
		return nil, err
	}
	if len(lefts) != len(rights) {
		return nil, left.Pos.Errorf("the two sides name %d and %d ports", len(lefts), len(rights)).
			Hint("they pair element by element, as in n[0-3] -- s0:[0-3]")
	}
	pairs := make([][2]document.Text, len(lefts))
	for i := range pairs {
		pairs[i] = [2]document.Text{lefts[i], rights[i]}
	}
	return pairs, nil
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
