package vliw

import "github.com/cutthrough-sim/cutthrough/internal/model"

// A row is what is still free in all the cycles that are equal modulo the interval.
type row struct{ fpus, readPorts, srfWords, switchWords int }

// conditionalRoom counts the words of conditional streams that could still pass.
func (r *row) conditionalRoom() int { return min(r.srfWords, r.switchWords) }

// A table is a modulo reservation table.
type table struct {
	rows []row
	// spareRoom is the rows' conditional room less the words that are yet to need it. Plain reads and writes may use
	// up no more, or a Take could find the switch free only where the SRF is not.
	spareRoom int
}

func newTable(interval int, d demand, c *model.Cluster) *table {
	empty := row{c.FPUs, readPorts(c), c.SRFRate, c.SwitchRate}
	t := &table{rows: make([]row, interval), spareRoom: interval*empty.conditionalRoom() - d.switchWords}
	for i := range t.rows {
		t.rows[i] = empty
	}
	return t
}

// find returns the nearest cycle with room for op, going forwards if step is 1 and backwards if it is -1.
func (t *table) find(op *operation, from, step int) (cycle int, ok bool) {
	i := from % len(t.rows)
	for distance := range t.rows {
		if t.fits(op, &t.rows[i]) {
			return from + distance*step, true
		}
		if i += step; i == len(t.rows) {
			i = 0
		} else if i < 0 {
			i = len(t.rows) - 1
		}
	}
	return 0, false
}

func (t *table) fits(op *operation, r *row) bool {
	switch op.unit {
	case fpu:
		return r.fpus > 0 && r.readPorts >= op.reads()
	case srf:
		return r.srfWords > r.switchWords || r.srfWords > 0 && t.spareRoom > 0
	}
	return r.conditionalRoom() > 0
}

func (t *table) reserve(op *operation, cycle int) { t.adjust(op, cycle, -1) }
func (t *table) release(op *operation, cycle int) { t.adjust(op, cycle, 1) }

func (t *table) adjust(op *operation, cycle, change int) {
	r := &t.rows[cycle%len(t.rows)]
	switch op.unit {
	case fpu:
		r.fpus += change
		r.readPorts += change * op.reads()
	case srf:
		before := r.conditionalRoom()
		r.srfWords += change
		t.spareRoom += r.conditionalRoom() - before
	case srfAndSwitch:
		r.srfWords += change
		r.switchWords += change
	}
}
