package model

import (
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// Cost is the power and the price of one host, card, switch or cable.
type Cost struct {
	Power     units.Watts   `key:"power" help:"the power that each such part draws when it is fully busy"`
	IdlePower *units.Watts  `key:"idle_power" help:"the power that each such part draws when it is idle; by default the same as when busy"`
	Price     units.Dollars `key:"price" help:"the price of each such part"`
	Discount  float64       `key:"volume_discount" default:"0" max:"0.5" help:"the share by which the part's price falls with each doubling of the number bought, starting from one"`
	Initial   units.Dollars `key:"initial_cost" help:"the one-time cost of the part's design and masks, which is shared by economics.volume machines"`
}

// Idle returns the power that the part draws when it is idle.
func (c Cost) Idle() units.Watts {
	if c.IdlePower == nil {
		return c.Power
	}
	return *c.IdlePower
}

// Varies reports whether the part's power depends on its activity.
func (c Cost) Varies() bool { return c.Idle() != c.Power }

// Economics is how machines are bought and run.
type Economics struct {
	config.Origin
	Volume      int            `key:"volume,positive" default:"1" help:"how many such machines are built"`
	Lifetime    units.Lifetime `key:"lifetime,positive" default:"5 years" help:"the machine's service life, over which total_cost_usd pays for electricity"`
	Electricity units.Tariff   `key:"electricity" default:"1000 USD/kW/year" help:"the price of electricity, which may also be written as in 0.12 USD/kWh"`
	Duty        float64        `key:"duty" default:"100%" max:"1" help:"the share of its lifetime for which the machine runs this workload; otherwise it idles"`
	Cooling     float64        `key:"cooling" default:"0" max:"10" help:"the extra watts that are paid for with each watt that the machine draws, which is the PUE less 1"`
}

func (m *Machine) checkIdlePowers() error {
	var card Cost
	if m.Node.Accelerator != nil {
		card = m.Node.Accelerator.Cost
	}
	for _, part := range []struct {
		key string
		Cost
	}{{"node", m.Node.Cost}, {"node.accelerator", card}, {"switch", m.Switch.Cost}, {"link", m.Link.Cost}} {
		if part.Idle() > part.Power {
			return m.At(strings.Split(part.key+".idle_power", ".")...).Errorf("idle_power %s is above the busy power of %s", part.Idle(), part.Power).
				Hint("give machine.%s.power, which is the total power when busy", part.key)
		}
	}
	return nil
}
