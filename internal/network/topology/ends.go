package topology

import (
	"slices"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/hostlist"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// HostOf returns the host that an end belongs to, which is its first end.
func (g *Graph) HostOf(end int32) int32 {
	if g.scaleOut != nil && end >= g.scaleOut.Ends {
		return g.GPUs[end-g.scaleOut.Ends].Host
	}
	if g.endsOf == nil {
		return end
	}
	return g.endsOf[end][0]
}

// CabledEnd returns an end if it has a cable, and otherwise the first of its host's that does.
func (g *Graph) CabledEnd(end int32) int32 {
	if g.Peer[end] != Unused {
		return end
	}
	return g.Rails[end][0]
}

// NeedEveryEnd is for a user of the graph to which each end is a host.
func (g *Graph) NeedEveryEnd(user string, at diag.Pos) error {
	if end := int32(slices.Index(g.Peer[:g.Ends], Unused)); end != Unused {
		host, number := g.partOf(end)
		return at.Errorf("%s treats each port as a host, but port %d of %s has no cable", user, number, host).
			Hint("keep the cable and slow it, or use an MPI workload, which takes the host's other ports")
	}
	return nil
}

// findRails notes which ends of each host have cables.
func (b *builder) findRails() {
	b.Rails = slices.Clone(b.endsOf)
	for end, ends := range b.Rails {
		b.Rails[end] = slices.DeleteFunc(slices.Clone(ends), func(end int32) bool { return b.Peer[end] == Unused })
	}
}

// endsFor returns how many ends a topology that has no size of its own should have.
func (b *builder) endsFor(hosts model.Hosts) (int, error) {
	if !hosts.Auto {
		return hosts.Count * b.rails, nil
	}
	if b.hostsNeeded == 0 {
		return 0, hosts.Pos.Errorf("this machine is sized to its workload, and needs a workload with a number of ranks").
			Hint("give such a workload, or --set workload.ranks=64; for HPL, set workload.p and workload.q")
	}
	return b.hostsNeeded * b.rails, nil
}

// endsWithin is for a topology whose last places may stay empty.
func (b *builder) endsWithin(hosts model.Hosts, places int) (int, error) {
	ends, err := b.endsFor(hosts)
	if ends == 0 || ends > places {
		ends = places
	}
	return ends, err
}

// addEnds adds the ports of all hosts, before any switch. A switch has places for so many. The hosts of one switch
// have their second ports on the next, and so on, as in a rail-optimised cluster.
func (b *builder) addEnds(hosts model.Hosts, ends, perSwitch int) error {
	count := ends / b.rails
	switch {
	case ends > hostlist.MaxNames:
		return b.tooLarge()
	case ends%b.rails != 0:
		return b.machine.At("topology", "rails").Errorf("this %s has places for %d ports, which %d rails do not divide", b.Kind, ends, b.rails).
			Hint("make the rails and the shape agree")
	case hosts.Count != 0 && hosts.Count != count:
		return hosts.Pos.Errorf("this %s has places for %d hosts, not %d", b.Kind, count, hosts.Count).
			Hint("make the hosts and the shape agree")
	}
	if err := checkUnique(hosts.Names); err != nil {
		return err
	}
	b.names, b.firstPort, b.Hosts = slices.Grow(b.names, ends+1), slices.Grow(b.firstPort, ends+1), slices.Grow(b.Hosts, count)
	b.Owner, b.Peer = slices.Grow(b.Owner, 2*ends), slices.Grow(b.Peer, 2*ends)
	for first := 0; first < count; first += perSwitch {
		width := min(perSwitch, count-first)
		for host := first; host < first+width; host++ {
			if hosts.Names != nil {
				b.addHost(hosts.Names[host].Value)
			} else {
				b.addHost("n" + strconv.Itoa(host))
			}
		}
		for rail := 1; rail < b.rails; rail++ {
			for _, host := range b.Hosts[first:] {
				b.addRail(host, rail)
			}
		}
	}
	return nil
}

func (b *builder) addHost(name string) {
	host := b.addNode(name, 1)
	b.Hosts, b.Ends = append(b.Hosts, host), host+1
	if b.endsOf != nil {
		b.endsOf = append(b.endsOf, []int32{host})
	}
}

func (b *builder) addRail(host int32, number int) {
	for end := int32(len(b.endsOf)); end < b.Ends; end++ {
		b.endsOf = append(b.endsOf, []int32{end})
	}
	rails := append(b.endsOf[host], b.addNode(b.names[host]+":"+strconv.Itoa(number), 1))
	b.endsOf, b.Ends = append(b.endsOf, nil), b.Ends+1
	for _, end := range rails {
		b.endsOf[end] = rails
	}
}
