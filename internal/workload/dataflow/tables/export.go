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

// A Holder is a workload that runs as tables.
type Holder interface {
	Tables() *Spec
}

func (s *Spec) Tables() *Spec { return s }

// Exporters maps a file's extension to the method that writes its format.
var Exporters = map[string]func(*Spec, io.Writer) error{
	".yaml": (*Spec).writeYAML, ".yml": (*Spec).writeYAML, ".csv": (*Spec).writeCSV, ".h": (*Spec).writeC,
}

// byHost groups the stations that were written, in order of their hosts' first appearance.
func (s *Spec) byHost() [][]*station {
	var groups [][]*station
	for _, st := range s.stations {
		switch last := len(groups) - 1; {
		case st.implied:
		case last >= 0 && groups[last][0].host == st.host:
			groups[last] = append(groups[last], st)
		default:
			groups = append(groups, []*station{st})
		}
	}
	return groups
}

func (s *Spec) words(p *piece, separator string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(routing.Words(s.fabric.Graph, p.route)), "[]"), " ", separator)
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
	for _, stations := range s.byHost() {
		fmt.Fprintf(&text, "    %s:\n", quote(s.fabric.Name(stations[0].host)))
		for _, st := range stations {
			first, rest := "      ", "\n      "
			if len(stations) > 1 {
				first, rest = "      - ", "\n        "
			}
			text.WriteString(first + strings.Join(s.roleLines(st), rest) + "\n")
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (s *Spec) roleLines(st *station) []string {
	var lines []string
	add := func(wanted bool, format string, args ...any) {
		if wanted {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	add(st.Name != "", "name: %s", quote(st.Name))
	if source := st.Source; source != nil {
		add(true, "source: {start: %s, every: %s, blocks: %d}", source.Start.Exact(), source.Every.Exact(), source.Blocks)
	}
	add(st.Rate != 0, "rate: %s B/s", units.FormatExact(float64(st.Rate)))
	add(st.Time != 0, "time: %s", st.Time.Exact())
	if st.Queue != nil {
		add(true, "queue: %d", *st.Queue)
	}
	add(len(st.Receive) > 0, "receive:")
	for _, slot := range st.Receive {
		add(true, "  - {%s}", extentKeys(slot.Address, slot.Size))
	}
	add(len(st.out) > 0, "transmit:")
	for _, p := range st.out {
		keys := extentKeys(p.Address, p.Size)
		if p.route != nil {
			keys += fmt.Sprintf(", route: [%s]", s.words(p, ", "))
		}
		if p.To.Value != "" || p.route == nil {
			keys += ", to: " + quote(s.fabric.Name(p.to.host))
		}
		if p.index >= 0 {
			keys += fmt.Sprintf(", dest_index: %d", p.index)
		}
		if p.Turns > 1 {
			keys += fmt.Sprintf(", turn: %d, turns: %d", p.Turn, p.Turns)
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
	for _, stations := range s.byHost() {
		counts := map[string]int{}
		add := func(st *station, table string, address *int64, size units.Bytes, rest ...string) {
			row := []string{fileio.Cell(s.fabric.Name(st.host)), fileio.Cell(st.Name), table, strconv.Itoa(counts[table]), "", fmt.Sprintf("%d", size)}
			counts[table]++
			if address != nil {
				row[4] = fmt.Sprintf("%#x", *address)
			}
			rows = append(rows, append(row, rest...))
		}
		for _, st := range stations {
			for _, slot := range st.Receive {
				add(st, "receive", slot.Address, slot.Size, "", "", "", "", "")
			}
			for _, p := range st.out {
				add(st, "transmit", p.Address, p.Size, s.words(p, " "), fileio.Cell(s.fabric.Name(p.to.host)),
					strconv.Itoa(max(p.index, 0)), strconv.Itoa(p.Turn), strconv.Itoa(p.Turns))
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
