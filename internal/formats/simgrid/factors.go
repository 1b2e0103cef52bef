package simgrid

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A table is one of SimGrid's settings by size. Its rows are in order.
type table []row

// A row holds for payloads of at least so many bytes.
type row struct {
	from int
	// value is an overhead's seconds, to which slope adds for each byte; or a factor.
	value, slope float64
}

// at returns the row for a payload, or else one of zeros.
func (t table) at(bytes int) (found row) {
	for _, r := range t {
		if r.from <= bytes {
			found = r
		}
	}
	return found
}

// costs holds the tables that become the pieces of machine.mpi.
type costs struct {
	send, isend, receive, bandwidth table
	// pos is that of the last table.
	pos diag.Pos
}

// readTable reads SIZE:VALUE:SLOPE;SIZE:..., or one value for all sizes. A row begins above its size. Like SimGrid, it
// passes over any further numbers in a row.
func (p *platform) readTable(text config.Text) (t table) {
	written := text.Value
	if !strings.Contains(written, ":") {
		written = "0:" + written
	}
	for line := range strings.SplitSeq(strings.TrimRight(written, "; \t\r\n"), ";") {
		fields := strings.Split(line, ":")
		if len(fields) < 2 {
			p.fail(text.Pos.Errorf("cannot read the row %q", line).Hint("write each row as a size and its numbers, with colons between them"))
			return nil
		}
		r := row{from: p.count(config.Text{Value: fields[0], Pos: text.Pos}, 0) + 1, value: p.number(fields[1], text.Pos)}
		if len(fields) > 2 {
			r.slope = p.number(fields[2], text.Pos)
		}
		t = append(t, r)
	}
	slices.SortStableFunc(t, func(a, b row) int { return cmp.Compare(a.from, b.from) })
	return t
}

// number reads one of a table's numbers, which may have a unit of time.
func (p *platform) number(written string, at diag.Pos) float64 {
	value, err := strconv.ParseFloat(strings.TrimSpace(written), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return p.quantity(config.Text{Value: written, Pos: at}, times)
	}
	return value
}

// readOverheads returns a table whose first row covers smaller sizes too, or nil if all its overheads are 0.
func (p *platform) readOverheads(text config.Text) table {
	t := p.readTable(text)
	if !slices.ContainsFunc(t, func(r row) bool { return r.value != 0 || r.slope != 0 }) {
		return nil
	}
	t[0].from = 0
	return t
}

// readFactors returns a table whose sizes count the envelope, and whose factor is 1 below the first; or nil if all are 1.
func (p *platform) readFactors(text config.Text) table {
	t := p.readTable(text)
	if !slices.ContainsFunc(t, func(r row) bool { return r.value != 1 }) {
		return nil
	}
	for i := range t {
		t[i].from = max(t[i].from-envelope, 0)
	}
	return slices.Insert(t, 0, row{value: 1})
}

// setPieces begins a piece wherever a cost changes. Blocking sends and receives have overheads only below the size from
// which sends are not detached.
func (p *platform) setPieces(c costs, detachedBelow int) {
	var sizes []int
	for _, r := range slices.Concat(c.send, c.isend, c.receive, c.bandwidth) {
		sizes = append(sizes, r.from)
	}
	if sizes == nil {
		return
	}
	if c.send != nil || c.receive != nil {
		sizes = append(sizes, detachedBelow)
	}
	slices.Sort(sizes)
	pieces := config.NewList(c.pos)
	for _, size := range slices.Compact(sizes) {
		piece := config.NewMapping(c.pos).With(config.NewScalar(strconv.Itoa(size)+" B", c.pos), "from")
		if c.send != nil && size < detachedBelow {
			piece = c.send.at(size).addTo(piece, "send", "send_per_byte")
		}
		if c.receive != nil && size < detachedBelow {
			piece = c.receive.at(size).addTo(piece, "receive", "receive_per_byte")
		}
		if c.send != nil || c.isend != nil {
			piece = piece.With(c.isend.at(size).addTo(config.NewMapping(c.pos), "call", "per_byte"), "isend")
		}
		if c.bandwidth != nil {
			piece = piece.With(config.NewScalar(units.FormatExact(c.bandwidth.at(size).value), c.pos), "efficiency")
		}
		pieces.Items = append(pieces.Items, piece)
	}
	p.setNode("machine.mpi.between_hosts", pieces)
	p.setNode("machine.mpi.within_host", pieces)
}

// addTo returns a mapping with an overhead under two keys. Its time is rounded to the clock's tick.
func (r row) addTo(n *config.Node, timeKey, slopeKey string) *config.Node {
	n = n.With(config.NewScalar(units.FormatExact(math.Round(r.value*1e12))+" ps", n.Pos), timeKey)
	return n.With(config.NewScalar(units.FormatExact(r.slope)+" s/B", n.Pos), slopeKey)
}
