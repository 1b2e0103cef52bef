package topology

import "github.com/cutthrough-sim/cutthrough/internal/model/config"

// A host that forwards contains a switch, since the levels let only switches pass a packet on. For each cable of the
// host, that switch has an inner link to one of the host's ends, and then a port for the cable itself. These switches
// are the graph's last nodes.

// forwardingHosts returns the names of the hosts that have several cables, of which one leads to another host.
func (w *wiring) forwardingHosts() map[string]bool {
	cables := make(map[string]int, len(w.hosts))
	for _, host := range w.hosts {
		cables[host.Value] = 0
	}
	reachesHost := map[string]bool{}
	for _, cable := range w.cables {
		one, _ := splitPort(cable.ends[0].Value)
		other, _ := splitPort(cable.ends[1].Value)
		_, oneIsHost := cables[one]
		_, otherIsHost := cables[other]
		if oneIsHost {
			cables[one]++
		}
		if otherIsHost {
			cables[other]++
		}
		if oneIsHost && otherIsHost && one != other {
			reachesHost[one], reachesHost[other] = true, true
		}
	}
	for host := range reachesHost {
		if cables[host] == 1 {
			delete(reachesHost, host)
		}
	}
	return reachesHost
}

func innerSwitchName(host config.Text) config.Text {
	return config.Text{Value: host.Value + "/switch", Pos: host.Pos}
}

// addInnerSwitch moves a host's cables to a new switch, and joins the host to that.
func (b *builder) addInnerSwitch(host int32, name string) error {
	var ends []int32
	for _, end := range b.endsOf[host] {
		if b.Peer[end] != Unused {
			ends = append(ends, end)
		}
	}
	node, err := b.addSwitch(name, 2*len(ends))
	if err != nil {
		return err
	}
	for i, end := range ends {
		b.connect(b.Port(node, int32(len(ends)+i)), b.Peer[end])
		b.connect(b.Port(node, int32(i)), end)
	}
	b.Forwarders++
	return nil
}

// setInnerLinks gives each inner link no latency, and the speed of its host's fastest cable.
func (b *builder) setInnerLinks() {
	for node := b.Nodes() - b.Forwarders; node < b.Nodes(); node++ {
		first, end := b.Ports(node)
		middle := (first + end) / 2
		var inner Link
		for _, cable := range b.Link[middle:end] {
			inner.Bandwidth = max(inner.Bandwidth, cable.Bandwidth)
		}
		for port := first; port < middle; port++ {
			b.Link[port], b.Link[b.Peer[port]] = inner, inner
		}
	}
}

func (g *Graph) isInnerSwitch(node int32) bool { return node >= g.Nodes()-g.Forwarders }

// isInnerLink reports whether a port is at either end of a link inside a host.
func (g *Graph) isInnerLink(port int32) bool { return g.cablePort(port) != port }

// innerLinks counts the links inside hosts.
func (g *Graph) innerLinks() int {
	return (len(g.Peer) - int(g.firstPort[g.Nodes()-g.Forwarders])) / 2
}

// cablePort returns the port that holds a port's cable. That is the port itself, unless it is on an inner link.
func (g *Graph) cablePort(port int32) int32 {
	inner := port
	if g.IsHost(port) {
		inner = g.Peer[port]
	}
	if inner == Unused || !g.isInnerSwitch(g.Owner[inner]) {
		return port
	}
	first, end := g.Ports(g.Owner[inner])
	if cable := inner + (end-first)/2; cable < end {
		return cable
	}
	return port
}

// pluggedInto undoes cablePort: it returns the host's end for a cable on an inner switch, and any other port as it is.
func (g *Graph) pluggedInto(port int32) int32 {
	if !g.isInnerSwitch(g.Owner[port]) {
		return port
	}
	first, end := g.Ports(g.Owner[port])
	return g.Peer[port-(end-first)/2]
}

// EndName names the end of a cable as a model does: by the host's port, if a host that forwards holds it.
func (g *Graph) EndName(port int32) string {
	if g.isInnerLink(port) {
		return g.PortName(port)
	}
	return g.PortName(g.pluggedInto(port))
}

// isHostCable reports whether a port's cable has a host at either end.
func (g *Graph) isHostCable(port int32) bool {
	return g.IsHost(g.pluggedInto(port)) || g.IsHost(g.pluggedInto(g.Peer[port]))
}
