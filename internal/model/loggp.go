package model

import (
	"cmp"
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

// LogGP holds the parameters of the loggp level. Those left out are derived from the rest of the machine.
type LogGP struct {
	document.Origin
	Latency      sim.Time       `key:"L" max:"1 h" help:"latency on the wire"`
	Overhead     sim.Time       `key:"o" max:"1 h" help:"on a core for each message, at each end"`
	Gap          sim.Time       `key:"g" max:"1 h" help:"on an interface for each message"`
	ByteGap      units.ByteCost `key:"G" help:"on an interface for each byte"`
	ByteOverhead units.ByteCost `key:"O" help:"on a core for each byte"`
	EagerLimit   *units.Bytes   `key:"S" help:"a larger send waits for its receive"`
}

func (p *LogGP) String() string {
	limit := "none"
	if p.EagerLimit != nil {
		limit = p.EagerLimit.String()
	}
	return fmt.Sprintf("L %s, o %s, g %s, G %s/B, O %s/B, S %s", p.Latency, p.Overhead, p.Gap,
		units.FormatSeconds(float64(p.ByteGap)), units.FormatSeconds(float64(p.ByteOverhead)), limit)
}

// standIn gives a machine of LogGP values alone the star that comes nearest to them, for the other levels. What the
// machine states of links and MPI stays.
func (m *Machine) standIn() {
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

// Over fills in what p leaves out.
func (p *LogGP) Over(base LogGP) *LogGP {
	document.Overlay(p.Origin, p, &base)
	return &base
}
