package model

import (
	"cmp"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// LogGP holds the parameters of the loggp level. Those left out are derived from the rest of the machine.
type LogGP struct {
	config.Origin
	Latency      sim.Time       `key:"L" scales:"latency" needs:"network" max:"1 h" help:"the latency on the wire"`
	Overhead     sim.Time       `key:"o" scales:"overhead" needs:"mpi|carried-by-cores" max:"1 h" help:"the overhead: a core's time for each message, at each end"`
	Gap          sim.Time       `key:"g" scales:"overhead" needs:"loggp-level network" max:"1 h" help:"the gap: a network interface's time for each message"`
	ByteGap      units.ByteCost `key:"G" scales:"1/link-speed" needs:"network" help:"the gap per byte: a network interface's time for each byte"`
	ByteOverhead units.ByteCost `key:"O" scales:"overhead" needs:"loggp-level network" help:"the overhead per byte: a core's time for each byte"`
	EagerLimit   *units.Bytes   `key:"S" needs:"mpi" help:"the eager limit: a larger send waits for its receive"`
}

// String gives the values that are stated.
func (p *LogGP) String() string {
	var stated []string
	for _, value := range [][2]string{
		{"L", p.Latency.String()}, {"o", p.Overhead.String()}, {"g", p.Gap.String()},
		{"G", units.FormatSeconds(float64(p.ByteGap)) + "/B"}, {"O", units.FormatSeconds(float64(p.ByteOverhead)) + "/B"},
	} {
		if p.Has(value[0]) {
			stated = append(stated, value[0]+" "+value[1])
		}
	}
	if p.EagerLimit != nil {
		stated = append(stated, "S "+p.EagerLimit.String())
	}
	return strings.Join(stated, ", ")
}

// useEquivalentStar gives a machine that has only LogGP values the star topology that comes nearest to them, for the other levels.
// Any values that the machine states for links and MPI are kept.
func (m *Machine) useEquivalentStar() {
	const fastest = 1e18
	p := m.LogGP
	m.Topology = Topology{Kind: "star", Spec: &Star{Generated: Generated{Rails: 1}, Hosts: Hosts{Auto: true, Pos: p.At()}}, Pos: p.At()}
	m.Link.Bandwidth = cmp.Or(m.Link.Bandwidth, units.Bandwidth(min(1/float64(p.ByteGap), fastest)))
	m.MPI.EagerLimit = cmp.Or(m.MPI.EagerLimit, p.EagerLimit)
	if !m.Has("link", "latency") {
		m.Link.Latency = p.Latency / 2
	}
	if !m.Has("mpi", "send_overhead") {
		m.MPI.SendOverhead = p.Overhead
	}
	if !m.Has("mpi", "receive_overhead") {
		m.MPI.ReceiveOverhead = p.Overhead
	}
}
