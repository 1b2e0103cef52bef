package simulation

import (
	"fmt"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

// A Part is one line of a machine's description.
type Part struct {
	Name string
	Text string
}

// Describe says what the model holds, with its defaults resolved.
func (s *Simulation) Describe() []Part {
	m, f := &s.Model.Machine, s.Fabric
	parts := []Part{{"nodes", describeNodes(m)}, {"links", s.describeLinks()}}
	if f.Switches() > 0 {
		parts = append(parts, Part{"switches", fmt.Sprintf("latency %s, gap %s, %s flow control, %s",
			m.Switch.Latency, m.Switch.Gap, m.Switch.FlowControl, units.Count(f.Channels, "virtual channel"))},
			Part{"buffers", s.describeBuffers()}, Part{"routing", f.Routing})
	}
	parts = append(parts, Part{"interfaces", describeNIC(m.NIC)}, Part{"in a host", describeLoopback(m.Loopback)},
		Part{"mpi", describeMPI(m.MPI)}, Part{"collectives", describeCollectives(m.MPI.Collectives)})
	if s.Workload != nil {
		parts = append(parts, Part{"workload", s.Workload.Describe()})
	}
	return append(parts, Part{"run", fmt.Sprintf("%s level, seed %d", s.Model.Network, s.Model.Seed)})
}

func describeNodes(m *model.Machine) string {
	speed := "computing takes no time"
	if m.Node.Speed != 0 {
		speed = m.Node.Speed.String() + " a core"
	}
	return fmt.Sprintf("%s, %s, %s a host", units.Count(m.Node.Cores, "core"), speed, units.Count(m.RanksPerHost, "rank"))
}

func (s *Simulation) describeLinks() string {
	var kinds distinct
	for _, w := range s.Fabric.Kinds {
		kinds.add(fmt.Sprintf("%s and %s", w.Bandwidth, w.Latency))
	}
	return kinds.String()
}

func (s *Simulation) describeBuffers() string {
	var kinds distinct
	for _, w := range s.Fabric.Kinds {
		switch {
		case w.ToHost:
		case w.StopAt != 0:
			kinds.add(fmt.Sprintf("%s with STOP at %s and GO at %s", units.Bytes(w.Buffer), units.Bytes(w.StopAt), units.Bytes(w.GoAt)))
		default:
			kinds.add(units.Bytes(w.Buffer).String())
		}
	}
	if s.Fabric.Switch.Buffer == 0 {
		return kinds.String() + " (auto)"
	}
	return kinds.String()
}

func describeNIC(nic model.NIC) string {
	mtu := "no MTU"
	if nic.MTU != 0 {
		mtu = "MTU " + nic.MTU.String()
	}
	return fmt.Sprintf("start-up %s, header %s, %s", nic.Startup, nic.Header, mtu)
}

func describeLoopback(l model.Loopback) string {
	if l.Bandwidth == 0 {
		return fmt.Sprintf("a message takes %s, whatever its size", l.Latency)
	}
	return fmt.Sprintf("%s and %s", l.Bandwidth, l.Latency)
}

func describeMPI(m model.MPI) string {
	limit := "no eager limit"
	if m.EagerLimit != nil {
		limit = "eager up to " + m.EagerLimit.String()
	}
	return fmt.Sprintf("%s, %s rendezvous, envelope %s, overheads %s and %s", limit, m.Rendezvous, m.Envelope, m.SendOverhead, m.ReceiveOverhead)
}

func describeCollectives(c model.Collectives) string {
	return fmt.Sprintf("barrier %s, bcast %s, reduce %s, allreduce %s, reduce-scatter %s, scan %s, gather %s, scatter %s, allgather %s, alltoall %s",
		c.Barrier, c.Bcast, c.Reduce, c.Allreduce, c.ReduceScatter, c.Scan, c.Gather, c.Scatter, c.Allgather, c.Alltoall)
}

// distinct lists texts, each once.
type distinct struct {
	texts []string
	seen  map[string]bool
}

func (d *distinct) add(text string) {
	if d.seen == nil {
		d.seen = map[string]bool{}
	}
	if !d.seen[text] {
		d.seen[text], d.texts = true, append(d.texts, text)
	}
}

func (d *distinct) String() string { return strings.ReplaceAll(diag.List(d.texts, 4), ", ", "; ") }
