package tables

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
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
func quote(name string) string { return strconv.Quote(strings.ReplaceAll(name, "${", `${"$"}{`)) }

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
	if a.Queue != nil {
		add(true, "queue: %d", *a.Queue)
	}
	add(len(a.Receive) > 0, "receive:")
	for _, slot := range a.Receive {
		add(true, "  - {%s}", extentKeys(slot.Address, slot.Size))
	}
	add(len(a.out) > 0, "transmit:")
	for _, e := range a.out {
		keys := extentKeys(e.Address, e.Size)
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

func extentKeys(address *int64, size units.Bytes) string {
	if address == nil {
		return fmt.Sprintf("size: %d B", size)
	}
	return fmt.Sprintf("address: %#x, size: %d B", *address, size)
}

func (s *Spec) writeCSV(w io.Writer) error {
	rows := [][]string{{"host", "stage", "table", "index", "address", "size_bytes", "route", "to", "dest_index", "turn", "turns"}}
	for _, actors := range s.byHost() {
		counts := map[string]int{}
		add := func(a *actor, table string, address *int64, size units.Bytes, rest ...string) {
			row := []string{fileio.Cell(s.fabric.Name(a.host)), fileio.Cell(a.Name), table, strconv.Itoa(counts[table]), "", fmt.Sprintf("%d", size)}
			counts[table]++
			if address != nil {
				row[4] = fmt.Sprintf("%#x", *address)
			}
			rows = append(rows, append(row, rest...))
		}
		for _, a := range actors {
			for _, slot := range a.Receive {
				add(a, "receive", slot.Address, slot.Size, "", "", "", "", "")
			}
			for _, e := range a.out {
				add(a, "transmit", e.Address, e.Size, s.words(e, " "), fileio.Cell(s.fabric.Name(e.to.host)),
					strconv.Itoa(max(e.index, 0)), strconv.Itoa(e.Turn), strconv.Itoa(e.Turns))
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
