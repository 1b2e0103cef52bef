package simulation

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
)

// notableShare is the part of a run's time from which a typical value earns a warning.
const notableShare = 0.1

// An Assumption is a figure that the machine leaves out, and for which a run took a typical value.
type Assumption struct {
	Key string `json:"key"`
	// Value is in bytes a second.
	Value float64 `json:"bytes_per_s"`
	// Share is the part of the run for which that value set the pace of the core, or the host, that it held back most.
	Share float64 `json:"share"`
}

func (s *Simulation) findAssumptions(report *Result, record *usage.Record) {
	m := &s.Model.Machine
	for _, typical := range m.Typical {
		limited := record.Limited(typical.Figure)
		if limited == 0 {
			continue
		}
		// A host's copies may overlap its computing.
		share := min(float64(limited)/float64(report.Time), 1)
		report.Assumptions = append(report.Assumptions, Assumption{"machine." + typical.Key, float64(typical.Value), share})
		if share >= notableShare {
			report.Warnings.Addf("%s: the machine has no %s, and a notable part of the time rests on a typical value: state the real one, as in --set 'machine.%[2]s=%[3]s'",
				m.At("node"), typical.Key, typical.Value)
		}
	}
}
