package traffic

import (
	"math"
	"math/bits"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// precisionBits is how many leading bits of a time choose its bin, which keeps quantiles within 0.2%.
const precisionBits = 10

// A histogram summarises any number of times in little memory.
type histogram struct {
	bins  []bin
	count int64
	sum   float64
}

type bin struct {
	count   int64
	largest sim.Time
}

func (h *histogram) add(t sim.Time) {
	dropped := max(bits.Len64(uint64(t))-precisionBits, 0)
	i := dropped<<(precisionBits-1) + int(t>>dropped)
	if i >= len(h.bins) {
		h.bins = append(h.bins, make([]bin, i+1-len(h.bins))...)
	}
	h.bins[i] = bin{h.bins[i].count + 1, max(h.bins[i].largest, t)}
	h.count++
	h.sum += float64(t)
}

func (h *histogram) meanSeconds() float64 { return h.sum / float64(h.count) / float64(sim.Second) }

// quantile returns a time that at least this share of the times do not exceed.
func (h *histogram) quantile(share float64) sim.Time {
	needed := int64(math.Ceil(share * float64(h.count)))
	for _, b := range h.bins {
		needed -= b.count
		if needed <= 0 {
			return b.largest
		}
	}
	return 0
}
