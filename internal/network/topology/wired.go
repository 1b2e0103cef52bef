package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

func (b *builder) wired(spec *model.Wired) error {
	w := &wiring{exposed: map[string]config.Text{}, portsOf: map[string][]string{}}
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
	return b.checkReachable(func(end int32) diag.Pos {
		host, _ := slices.BinarySearch(b.Hosts, b.HostOf(end))
		return w.hosts[host].Pos
	})
}

func (b *builder) lay(w *wiring) error {
	forwards := w.forwardingHosts()
	names, ports := slices.Clone(w.hosts), 0
	for _, s := range w.switches {
		names, ports = append(names, s.name), ports+s.ports
	}
	for _, host := range w.hosts {
		if forwards[host.Value] {
			names = append(names, innerSwitchName(host))
		}
	}
	if err := checkUnique(names); err != nil {
		return err
	}
	b.addCabledHosts(w, forwards)
	if err := b.checkRoom(1, ports); err != nil {
		return err
	}
	for _, s := range w.switches {
		if _, err := b.addSwitch(s.name.Value, s.ports); err != nil {
			return err
		}
	}
	cabled, err := b.addCables(w.cables)
	if err != nil {
		return err
	}
	for i, host := range w.hosts {
		if !forwards[host.Value] {
			continue
		}
		if err := b.addInnerSwitch(b.Hosts[i], innerSwitchName(host).Value); err != nil {
			return err
		}
	}
	b.indexOnce = sync.Once{} // The index of names was made before the inner switches.
	for i, cable := range w.cables {
		b.changeLink(b.cablePort(cabled[i]), cable.link)
	}
	return nil
}

// addCabledHosts adds the hosts, with the further ports that cables name, as in n0:1. The ports of a host that forwards
// get consecutive numbers, so that routing by the destination's number spreads them over equally short paths.
func (b *builder) addCabledHosts(w *wiring, forwards map[string]bool) {
	numbers := map[string][]int{}
	for _, cable := range w.cables {
		for _, end := range cable.ends {
			if name, number := splitPort(end.Value); number > 0 {
				numbers[name] = append(numbers[name], number)
			}
		}
	}
	addRails := func(host int) {
		for _, number := range slices.Compact(slices.Sorted(slices.Values(numbers[w.hosts[host].Value]))) {
			b.addRail(b.Hosts[host], number)
		}
	}
	for host, name := range w.hosts {
		b.addHost(name.Value)
		if forwards[name.Value] {
			addRails(host)
		}
	}
	for host, name := range w.hosts {
		if !forwards[name.Value] {
			addRails(host)
		}
	}
}

// splitPort returns the two parts of "name:number", or else the whole and 0.
func splitPort(end string) (name string, number int) {
	if colon := strings.LastIndex(end, ":"); colon >= 0 {
		if number, err := strconv.Atoi(end[colon+1:]); err == nil {
			return end[:colon], number
		}
	}
	return end, 0
}

// addCables returns a port of each cable.
func (b *builder) addCables(cables []wiredCable) (cabled []int32, err error) {
	cabledAt := make([]*diag.Pos, len(b.Peer))
	for c := range cables {
		var ports [2]int32
		for i := range ports {
			end := &cables[c].ends[i]
			if ports[i], err = b.FindPort(*end); err != nil {
				return nil, err
			}
			if first := cabledAt[ports[i]]; first != nil {
				return nil, end.Pos.Errorf("%s is cabled twice, first at %s", b.PortName(ports[i]), first).
					Hint("%s", b.freePort(b.Owner[ports[i]], cabledAt))
			}
			cabledAt[ports[i]] = &end.Pos
		}
		b.connect(ports[0], ports[1])
		cabled = append(cabled, ports[0])
	}
	return cabled, nil
}

func (b *builder) freePort(node int32, cabledAt []*diag.Pos) string {
	if b.IsHost(node) {
		return fmt.Sprintf("remove one of the cables, or name a further port of the host, as in %s:1", b.Name(b.HostOf(node)))
	}
	for port, end := b.Ports(node); port < end; port++ {
		if cabledAt[port] == nil {
			return "use a port that is still free, such as " + b.PortName(port)
		}
	}
	return "give " + b.Name(node) + " more ports"
}

func (b *builder) checkReachable(placeOf func(end int32) diag.Pos) error {
	b.findRails()
	for _, host := range b.Hosts {
		if name := b.Name(host); b.Peer[host] == Unused && (b.Rails == nil || len(b.Rails[host]) == 0) {
			return placeOf(host).Errorf("host %s is unreachable: it has no cable", name).
				Hint("give it a cable such as %s -- SWITCH:PORT, or remove the host", name)
		}
	}
	distance, _ := b.Distances(b.CabledEnd(0))
	var apart []string
	var at diag.Pos
	for end := range b.Ends {
		if distance[end] < 0 && b.Peer[end] != Unused {
			apart = append(apart, b.Name(end))
			at = cmp.Or(at, placeOf(end))
		}
	}
	if apart == nil {
		return nil
	}
	problem := at.Errorf("host %s is unreachable from %s", apart[0], b.Name(b.CabledEnd(0)))
	if len(apart) > 1 {
		problem.Message += ", as are " + diag.List(apart[1:], 4)
	}
	if b.Rails != nil {
		return problem.Hint("the fabric is disconnected, and a host does not forward from one switch to another: join the parts by a cable, or keep only one")
	}
	return problem.Hint("the fabric is disconnected: it needs a cable that joins its parts")
}
