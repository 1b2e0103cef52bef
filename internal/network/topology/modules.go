package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/hostlist"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

const (
	deepestNesting = 32
	// IdealSwitch is the name, within an abstract part, of the crossbar that stands for its switches.
	IdealSwitch = "crossbar"
)

// A wiring is an assembly with its ranges expanded and its parts laid flat, under names such as "board/x".
type wiring struct {
	hosts    []config.Text
	switches []wiredSwitch
	cables   []wiredCable
	// exposed gives the end that each "part:port" stands for.
	exposed map[string]config.Text
	// portsOf lists the ports of each part.
	portsOf map[string][]string
}

type wiredSwitch struct {
	name  config.Text
	ports int
}

type wiredCable struct {
	ends [2]config.Text
	link *model.Link
}

// flatten adds an assembly whose names take a prefix. Hosts keep the order in which they were declared.
func (w *wiring) flatten(m *model.Machine, a *model.Assembly, written config.Origin, prefix string) error {
	hosts, err := expandUnder(prefix, a.Hosts...)
	if err != nil {
		return err
	}
	hostsAt := len(w.hosts)
	for _, entry := range a.Parts {
		if err := w.addParts(m, entry, prefix); err != nil {
			return err
		}
	}
	if written.Precedes("parts", "hosts") {
		hostsAt = len(w.hosts)
	}
	w.hosts = slices.Insert(w.hosts, hostsAt, hosts...)
	for _, entry := range a.Switches {
		names, err := expandUnder(prefix, entry.Key)
		if err != nil {
			return err
		}
		if entry.Value == 0 {
			return entry.Key.Pos.Errorf("switch %s has no ports", entry.Key.Value).Hint("give the number of ports, such as 8")
		}
		for _, name := range names {
			w.switches = append(w.switches, wiredSwitch{name, entry.Value})
		}
	}
	w.cables = slices.Grow(w.cables, len(a.Cables))
	for i := range a.Cables {
		if err := w.addCables(&a.Cables[i], prefix); err != nil {
			return err
		}
	}
	return checkSize(written.At(), len(w.hosts), len(w.switches), len(w.portsOf), len(w.cables))
}

func checkSize(at diag.Pos, hosts, switches, parts, cables int) error {
	if max(hosts, switches, parts, cables/4) > hostlist.MaxNames {
		return at.Errorf("this topology passes the limit of %d hosts, switches or parts, or four times as many cables", hostlist.MaxNames).Hint("model a part of the machine")
	}
	return nil
}

func expandUnder(prefix string, patterns ...config.Text) ([]config.Text, error) {
	names, err := model.Expand(patterns...)
	for i := range names {
		names[i].Value = prefix + names[i].Value
	}
	return names, err
}

func (w *wiring) addParts(m *model.Machine, entry config.Entry[model.Part], prefix string) error {
	names, err := expandUnder(prefix, entry.Key)
	if err != nil {
		return err
	}
	if strings.Count(prefix, "/") >= deepestNesting {
		return entry.Value.Module.Pos.Errorf("modules nest over %d deep here, which is the limit", deepestNesting).Hint("does %s contain itself?", entry.Value.Module.Value)
	}
	module, err := m.ModuleOf(entry.Value)
	if err != nil {
		return err
	}
	for i, name := range names {
		if _, taken := w.portsOf[name.Value]; taken {
			return name.Pos.Errorf("the name %q is used twice", name.Value).Hint("rename one of the parts")
		}
		w.portsOf[name.Value] = []string{}
		hosts, switches, parts, cables := len(w.hosts), len(w.switches), len(w.portsOf), len(w.cables)
		if err := w.flatten(m, &module.Assembly, module.Origin, name.Value+"/"); err != nil {
			return err
		}
		// The parts to come are as large, so too many are refused before they are made.
		all := func(before, after int) int { return before + (after-before)*(len(names)-i) }
		tooLarge := checkSize(name.Pos, all(hosts, len(w.hosts)), 0, all(parts, len(w.portsOf)), 0)
		if !module.Abstract {
			tooLarge = cmp.Or(tooLarge, checkSize(name.Pos, 0, all(switches, len(w.switches)), 0, all(cables, len(w.cables))))
		}
		if err := cmp.Or(tooLarge, w.expose(name.Value, module.Ports)); err != nil {
			return err
		}
		if !module.Abstract {
			continue
		}
		if err := w.checkInside(m, name.Value, hosts, switches, cables); err != nil {
			return err
		}
		w.idealise(name, w.hosts[hosts:], switches, cables)
	}
	return nil
}

func (w *wiring) expose(part string, ports config.Map[config.Text]) error {
	for _, entry := range ports {
		pairs, err := pairUp(entry.Key, entry.Value)
		if err != nil {
			return err
		}
		for _, pair := range pairs {
			port := part + ":" + pair[0].Value
			if _, taken := w.exposed[port]; taken {
				return pair[0].Pos.Errorf("the port %q is exposed twice", pair[0].Value).Hint("rename one of them")
			}
			if w.exposed[port], err = w.resolve(part+"/", pair[1]); err != nil {
				return err
			}
			w.portsOf[part] = append(w.portsOf[part], port)
		}
	}
	return nil
}

// resolve returns the flat name of an end that was written inside a prefix.
func (w *wiring) resolve(prefix string, end config.Text) (config.Text, error) {
	end.Value = prefix + end.Value
	if inner, ok := w.exposed[end.Value]; ok {
		return config.Text{Value: inner.Value, Pos: end.Pos}, nil
	}
	part, _, _ := strings.Cut(end.Value, ":")
	if ports, ok := w.portsOf[part]; ok {
		return end, end.Pos.Errorf("part %s exposes no port %q", part, end.Value).Hint("%s", diag.Suggest(end.Value, ports))
	}
	return end, nil
}

// checkInside cables a part alone, with each exposed port to a stand-in, since idealise will hide its faults.
func (w *wiring) checkInside(m *model.Machine, part string, hosts, switches, cables int) error {
	alone := &wiring{hosts: w.hosts[hosts:], switches: slices.Clone(w.switches[switches:]), cables: slices.Clone(w.cables[cables:])}
	for _, port := range w.portsOf[part] {
		inner := w.exposed[port]
		standIn := config.Text{Value: port + " outside", Pos: inner.Pos}
		alone.switches = append(alone.switches, wiredSwitch{standIn, 1})
		standIn.Value += ":0"
		alone.cables = append(alone.cables, wiredCable{[2]config.Text{inner, standIn}, new(model.Link)})
	}
	return newBuilder(m, 0).lay(alone)
}

// idealise replaces the switches and cables from these indexes on, which are a part's, with one crossbar.
func (w *wiring) idealise(part config.Text, hosts []config.Text, switches, cables int) {
	crossbar := wiredSwitch{name: config.Text{Value: part.Value + "/" + IdealSwitch, Pos: part.Pos}}
	named := map[string]bool{}
	for _, host := range hosts {
		named[host.Value] = true
	}
	isHost := func(end config.Text) bool {
		name, _ := splitPort(end.Value)
		return named[end.Value] || named[name]
	}
	move := func(end config.Text) config.Text {
		if !isHost(end) {
			end.Value = fmt.Sprintf("%s:%d", crossbar.name.Value, crossbar.ports)
			crossbar.ports++
		}
		return end
	}
	inside := slices.Clone(w.cables[cables:])
	w.cables = w.cables[:cables]
	for _, c := range inside {
		if isHost(c.ends[0]) || isHost(c.ends[1]) {
			w.cables = append(w.cables, wiredCable{[2]config.Text{move(c.ends[0]), move(c.ends[1])}, c.link})
		}
	}
	for _, port := range w.portsOf[part.Value] {
		w.exposed[port] = move(w.exposed[port])
	}
	w.switches = w.switches[:switches]
	if crossbar.ports > 0 {
		w.switches = append(w.switches, crossbar)
	}
}

func (w *wiring) addCables(cable *model.Cable, prefix string) error {
	at := cable.Ends.Pos
	left, right, ok := strings.Cut(cable.Ends.Value, " -- ")
	if !ok {
		left, right, ok = strings.Cut(cable.Ends.Value, "--")
	}
	if !ok {
		return at.Errorf("the cable %q does not have two ends", cable.Ends.Value).Hint("write it as a -- s0:0")
	}
	pairs, err := pairUp(config.Text{Value: left, Pos: at}, config.Text{Value: right, Pos: at})
	if err != nil {
		return err
	}
	for _, ends := range pairs {
		for i := range ends {
			if ends[i], err = w.resolve(prefix, ends[i]); err != nil {
				return err
			}
		}
		w.cables = append(w.cables, wiredCable{ends, &cable.Link})
	}
	return nil
}

// pairUp expands two patterns and pairs them element by element.
func pairUp(left, right config.Text) ([][2]config.Text, error) {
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
	pairs := make([][2]config.Text, len(lefts))
	for i := range pairs {
		pairs[i] = [2]config.Text{lefts[i], rights[i]}
	}
	return pairs, nil
}
