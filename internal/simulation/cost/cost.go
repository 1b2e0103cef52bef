// Package cost finds what a machine draws, from what its parts did in a run, and what it costs to buy and to own.
//
// Its conversions forbid fused multiply-adds, whose rounding would differ between processors.
package cost

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// A Part is all of a machine's hosts, cards, switches or cables.
type Part struct {
	Name  string
	Count int
	Each  model.Cost
	// busy sums the shares of the run for which each part was busy.
	busy float64
}

func (p Part) IdlePower() float64 { return float64(float64(p.Each.Idle()) * float64(p.Count)) }
func (p Part) BusyPower() float64 { return float64(float64(p.Each.Power) * float64(p.Count)) }

func (p Part) MeanPower() float64 {
	return p.IdlePower() + float64(float64(p.Each.Power-p.Each.Idle())*p.busy)
}

// PriceAt returns what one of so many machines pays for these parts.
func (p Part) PriceAt(volume int) float64 {
	doublings := math.Log2(float64(p.Count) * float64(volume))
	each := float64(p.Each.Price) * math.Pow(1-p.Each.Discount, doublings)
	return float64(each*float64(p.Count)) + float64(p.Each.Initial)/float64(volume)
}

// A Bill is for a whole machine, whether or not a run uses all of it. It gives watts and dollars, and 0 for a figure
// that the model does not determine.
type Bill struct {
	model.Economics
	// Parts has the kinds of part for which the model states a power or a price.
	Parts []Part
	// FlopRate is the run's useful flops a second.
	FlopRate float64
}

// New returns the bill of a machine for a run, or for an idle machine if the Activity is empty.
func New(m *model.Machine, g *topology.Graph, activity Activity) Bill {
	b := Bill{Economics: m.Economics}
	add := func(name string, count int, each model.Cost, busy func() float64) {
		if p := (Part{Name: name, Count: count, Each: each}); count > 0 && (each.Power > 0 || each.Price+each.Initial > 0) {
			if each.Varies() && activity.Time > 0 {
				p.busy = busy()
			}
			b.Parts = append(b.Parts, p)
		}
	}
	add("host", len(g.Hosts), m.Node.Cost, func() float64 { return activity.hosts(g, m.Node.Cores) })
	if a := m.Node.Accelerator; a != nil {
		add("card", a.Cards*len(g.Hosts), a.Cost, activity.cards)
	}
	switches, cables := g.Parts()
	add("switch", switches, m.Switch.Cost, func() float64 { return activity.switches(g) })
	add("cable", cables, m.Link.Cost, func() float64 { return activity.cables(g) })
	return b
}

func (b Bill) sum(figure func(Part) float64) (total float64) {
	for _, p := range b.Parts {
		total += figure(p)
	}
	return total
}

// At returns the bill for each of so many machines.
func (b Bill) At(volume int) Bill {
	b.Volume = volume
	return b
}

func (b Bill) IdlePower() float64 { return b.sum(Part.IdlePower) }
func (b Bill) BusyPower() float64 { return b.sum(Part.BusyPower) }
func (b Bill) MeanPower() float64 { return b.sum(Part.MeanPower) }

// Price includes the machine's share of the InitialCost.
func (b Bill) Price() float64 { return b.sum(func(p Part) float64 { return p.PriceAt(b.Volume) }) }

func (b Bill) InitialCost() float64 {
	return b.sum(func(p Part) float64 { return float64(p.Each.Initial) })
}

// TotalCost adds a lifetime's electricity to the price. Electricity alone is a total only for a model that asks for it.
func (b Bill) TotalCost() float64 {
	price := b.Price()
	if price == 0 && !b.Has("lifetime") && !b.Has("electricity") {
		return 0
	}
	watts := float64(b.Duty*b.MeanPower()) + float64((1-b.Duty)*b.IdlePower())
	return price + float64(watts*(1+b.Cooling)*float64(b.Lifetime)*float64(b.Electricity))
}

func (b Bill) FlopsPerWatt() float64   { return b.flopsPer(b.MeanPower()) }
func (b Bill) FlopsPerDollar() float64 { return b.flopsPer(b.Price()) }

func (b Bill) flopsPer(amount float64) float64 {
	if rate := b.FlopRate / amount; rate <= math.MaxFloat64 {
		return rate
	}
	return 0
}
