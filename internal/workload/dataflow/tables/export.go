package tables

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// A Provider is a workload that runs as tables.
type Provider interface {
	Tables() *Spec
}

func (s *Spec) Tables() *Spec { return s }

// Exporters maps a file's extension to the method that writes its format.
var Exporters = map[string]func(*Spec, io.Writer) error{
	".yaml": (*Spec).writeYAML, ".yml": (*Spec).writeYAML, ".csv": (*Spec).writeCSV, ".h": (*Spec).writeC,
}

// byHost groups the actors that are not implied, in order of their hosts' first appearance.
func (s *Spec) byHost() [][]*actor {
	var groups [][]*actor
	for _, a := range s.actors {
		switch last := len(groups) - 1; {
		case a.implied:
		case last >= 0 && groups[last][0].host == a.host:
			groups[last] = append(groups[last], a)
		default:
			groups = append(groups, []*actor{a})
		}
	}
	return groups
}

func (s *Spec) words(e *edge, separator string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(routing.Words(s.fabric.Graph, e.route)), "[]"), " ", separator)
}

// quote keeps a name text in YAML, and out of reach of ${...}.
func quote(name string) string { return strconv.Quote(config.Literal(name)) }

func (s *Spec) writeYAML(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "cutthrough: %d\nworkload:\n  kind: tables\n", model.Version)
	if s.Deadline != 0 {
		fmt.Fprintf(&text, "  deadline: %s\n", s.Deadline.Exact())
	}
	text.WriteString("  hosts:\n")
	for _, actors := range s.byHost() {
		fmt.Fprintf(&text, "    %s:\n", quote(s.fabric.Name(actors[0].host)))
		for _, a := range actors {
			first, rest := "      ", "\n      "
			if len(actors) > 1 {
				first, rest = "      - ", "\n        "
			}
			text.WriteString(first + strings.Join(s.roleLines(a), rest) + "\n")
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (s *Spec) roleLines(a *actor) []string {
	var lines []string
	add := func(wanted bool, format string, args ...any) {
		if wanted {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	add(a.Name != "", "name: %s", quote(a.Name))
	if source := a.Source; source != nil {
		add(true, "source: {start: %s, every: %s, blocks: %d}", source.Start.Exact(), source.Every.Exact(), source.Blocks)
	}
	add(a.Rate != 0, "rate: %s B/s", units.FormatExact(float64(a.Rate)))
	add(a.Time != 0, "time: %s", a.Time.Exact())
	add(a.Work != 0, "work: %s flop", units.FormatExact(float64(a.Work)))
	if a.Queue != nil {
		add(true, "queue: %d", *a.Queue)
	}
	add(len(a.Receive) > 0, "receive:")
	for _, slot := range a.Receive {
		keys := extentKeys(slot.Address, slot.Size, slot.Buffering)
		if slot.Takes > 1 {
			keys += fmt.Sprintf(", takes: %d", slot.Takes)
		}
		if slot.Delay > 0 {
			keys += fmt.Sprintf(", delay: %d", slot.Delay)
		}
		add(true, "  - {%s}", keys)
	}
	add(len(a.out) > 0, "transmit:")
	for _, e := range a.out {
		keys := extentKeys(e.Address, e.Size, e.Buffering)
		if e.route != nil {
			keys += fmt.Sprintf(", route: [%s]", s.words(e, ", "))
		}
		if e.To.Value != "" || e.route == nil {
			keys += ", to: " + quote(s.fabric.Name(e.to.host))
		}
		if e.index >= 0 {
			keys += fmt.Sprintf(", dest_index: %d", e.index)
		}
		if e.Turns > 1 {
			keys += fmt.Sprintf(", turn: %d, turns: %d", e.Turn, e.Turns)
		}
		add(true, "  - {%s}", keys)
	}
	add(len(lines) == 0, "{}")
	return lines
}

func extentKeys(address *int64, size units.Bytes, b Buffering) (keys string) {
	if address != nil {
		keys = fmt.Sprintf("address: %#x, ", *address)
	}
	keys += fmt.Sprintf("size: %d B", size)
	if b.Buffers > 1 || b.Stride != 0 {
		keys += fmt.Sprintf(", buffers: %d, stride: %d B", b.Buffers, b.Stride)
	}
	return keys
}
