package topology

import (
	"slices"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/hostlist"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// HostOf returns the host that an end belongs to, which is its first end.
func (g *Graph) HostOf(end int32) int32 {
	if g.Rails == nil {
		return end
	}
	return g.Rails[end][0]
}

// endsFor returns how many ends a topology that has no size of its own should have.
func (b *builder) endsFor(hosts model.Hosts) (int, error) {
	if !hosts.Auto {
		return hosts.Count * b.rails, nil
	}
	if b.hostsNeeded == 0 {
		return 0, hosts.Pos.Errorf("this machine is sized to its workload, and needs a workload with a number of ranks").
			Hint("give such a workload, or --set workload.ranks=64")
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
	if b.Hosts, b.Ends = append(b.Hosts, host), host+1; b.Rails != nil {
		b.Rails = append(b.Rails, []int32{host})
	}
}

func (b *builder) addRail(host int32, number int) {
	for end := int32(len(b.Rails)); end < b.Ends; end++ {
		b.Rails = append(b.Rails, []int32{end})
	}
	rails := append(b.Rails[host], b.addNode(b.names[host]+":"+strconv.Itoa(number), 1))
	b.Rails, b.Ends = append(b.Rails, nil), b.Ends+1
	for _, end := range rails {
		b.Rails[end] = rails
	}
}
