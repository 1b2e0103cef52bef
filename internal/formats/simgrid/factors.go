package simgrid

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

// pieceKeys gives, for each of SimGrid's settings by size, the keys of a piece that its values become, with their units.
var pieceKeys = map[string][]string{
	"smpi/os": {"send s", "send_per_byte s/B"}, "smpi/or": {"receive s", "receive_per_byte s/B"},
	"smpi/bw-factor": {"efficiency"}, "network/bandwidth-factor": {"efficiency"},
}

// A table holds a setting's values from each size on.
type table struct {
	keys []string
	at   document.Text
	rows map[int][]float64
}

// readTable reads SIZE:VALUE:VALUE;SIZE:..., or one value for all sizes.
func (p *platform) readTable(keys []string, text document.Text) table {
	t, written := table{keys, text, map[int][]float64{}}, text.Value
	if !strings.Contains(written, ":") {
		written = "0:" + written
	}
	for row := range strings.SplitSeq(strings.TrimRight(written, "; "), ";") {
		fields := strings.Split(row, ":")
		size := p.count(document.Text{Value: fields[0], Pos: text.Pos}, 0)
		for _, field := range fields[1:] {
			value, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
			if t.rows[size] = append(t.rows[size], value); err != nil || len(fields) > len(keys)+1 {
				p.fail(text.Pos.Errorf("cannot read %q", row).Hint("write each row as a size and up to %s, with colons", units.Count(len(keys), "number")))
				return table{}
			}
		}
	}
	return t
}

// setPieces begins a piece at every size at which any table has a row.
func (p *platform) setPieces(tables []table) {
	var sizes []int
	for _, t := range tables {
		sizes = slices.AppendSeq(sizes, maps.Keys(t.rows))
	}
	if sizes == nil {
		return
	}
	slices.Sort(sizes)
	pieces, piece := document.NewList(tables[0].at.Pos), document.NewMapping(tables[0].at.Pos)
	for _, size := range slices.Compact(sizes) {
		piece = piece.With(document.NewScalar(strconv.Itoa(size)+" B", pieces.Pos), "from")
		for _, t := range tables {
			for i, value := range t.rows[size] {
				key, unit, _ := strings.Cut(t.keys[i], " ")
				piece = piece.With(document.NewScalar(units.FormatExact(value)+" "+unit, t.at.Pos), key)
			}
		}
		pieces.Items = append(pieces.Items, piece)
	}
	p.setNode("machine.mpi.between_hosts", pieces)
	p.setNode("machine.mpi.within_host", pieces)
}
