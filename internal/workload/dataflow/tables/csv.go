package tables

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/tablescsv"
)

// cells holds values by their columns.
type cells map[string]any

// writeCSV repeats a role's settings in each of its rows, so that rows can be sorted, filtered and deleted.
func (s *Spec) writeCSV(w io.Writer) error {
	rows, number := [][]string{tablescsv.Columns}, 0
	for _, actors := range s.byHost() {
		counts := map[string]int{}
		for _, a := range actors {
			role := s.roleCells(a, number)
			number++
			add := func(table string, entry cells) {
				entry["table"], entry["index"] = table, counts[table]
				counts[table]++
				maps.Copy(entry, role)
				rows = append(rows, entry.inOrder())
			}
			for _, slot := range a.Receive {
				entry := extentCells(slot.Address, slot.Size, slot.Buffering)
				entry["takes"], entry["delay"] = slot.Takes, slot.Delay
				add(tablescsv.Receive, entry)
			}
			for _, e := range a.out {
				add(tablescsv.Transmit, s.transmitCells(e))
			}
			if len(a.Receive)+len(a.out) == 0 {
				add(tablescsv.None, cells{})
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (c cells) inOrder() []string {
	row := make([]string, len(tablescsv.Columns))
	for i, column := range tablescsv.Columns {
		if value, isGiven := c[column]; isGiven {
			row[i] = fmt.Sprint(value)
		}
	}
	return row
}

func (s *Spec) roleCells(a *actor, number int) cells {
	role := cells{
		"host": tablescsv.SpellName(s.fabric.Name(a.host)), "stage": tablescsv.SpellName(a.Name), "role": number,
		"rate": tablescsv.SpellQuantity(float64(a.Rate), "B/s"), "time": unlessZero(a.Time), "work": tablescsv.SpellQuantity(float64(a.Work), "flop"),
		"deadline": unlessZero(s.Deadline), "format": tablescsv.Version,
	}
	if source := a.Source; source != nil {
		role["start"], role["every"], role["blocks"] = source.Start.Exact(), source.Every.Exact(), source.Blocks
	}
	if a.Queue != nil {
		role["queue"] = *a.Queue
	}
	return role
}

func unlessZero(t sim.Time) string {
	if t == 0 {
		return ""
	}
	return t.Exact()
}

func (s *Spec) transmitCells(e *edge) cells {
	entry := extentCells(e.Address, e.Size, e.Buffering)
	entry["route"], entry["dest_index"], entry["turn"], entry["turns"] = s.words(e, " "), max(e.index, 0), e.Turn, e.Turns
	// Naming the receiver of a bare route would give it the routing's virtual channels, and so change the run.
	if e.To.Value != "" || e.route == nil || s.fabric.Classes <= 1 {
		entry["to"] = tablescsv.SpellName(s.fabric.Name(e.to.host))
	}
	if e.index < 0 {
		entry["dest_table"] = tablescsv.None
	}
	return entry
}

func extentCells(address *int64, size units.Bytes, b Buffering) cells {
	entry := cells{"size_bytes": int64(size), "buffers": b.Buffers, "stride_bytes": int64(b.Stride)}
	if address != nil {
		entry["address"] = "0x" + strconv.FormatInt(*address, 16)
	}
	return entry
}
