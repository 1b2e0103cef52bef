package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

// A Part is one line of a machine's description.
type Part struct {
	Name string
	Text string
}

// Describe says what the model holds, with its defaults resolved.
func (s *Simulation) Describe() []Part {
	m, f := &s.Model.Machine, s.Fabric
	parts := []Part{{"nodes", describeNodes(m)}, {"host memory", describeMemory(m)}, {"links", s.describeLinks()}}
	if s.FollowsLogGOPS() {
		parts = append(parts, Part{"loggp", m.LogGP.String()})
	} else if s.Level.Offers(usage.LogGPLevel) {
		parts = append(parts, Part{"loggp", describeRouted(m)})
	} else if f.Places != nil {
		parts = append(parts, Part{"flows", "share links by " + m.Sharing})
	} else if f.Switches() > 0 && s.Level.Offers(usage.Flows) {
		text := fmt.Sprintf("latency %s; flows share links by %s", m.Switch.Latency, m.Sharing)
		if m.Switch.Bandwidth != 0 {
			text += fmt.Sprintf("; each passes at most %s, which the bisection leaves out", m.Switch.Bandwidth)
		}
		parts = append(parts, Part{"switches", text}, Part{"routing", f.Routing})
	} else if f.Switches() > 0 && s.MovesPackets() {
		parts = append(parts, Part{"switches", fmt.Sprintf("latency %s, gap %s, %s flow control, %s",
			m.Switch.Latency, m.Switch.Gap, m.Switch.FlowControl, units.Count(f.Channels, "virtual channel"))},
			Part{"buffers", s.describeBuffers()}, Part{"routing", f.Routing})
	}
	parts = append(parts, Part{"interfaces", describeNIC(m.NIC)}, Part{"in a host", describeLoopback(m)},
		Part{"mpi", describeMPI(m.MPI)}, Part{"collectives", describeCollectives(&m.MPI)})
	parts = slices.Insert(parts, len(parts)-3, s.describeOptions()...)
	if s.Workload != nil {
		parts = append(parts, Part{"workload", s.Workload.Describe()})
	}
	return append(parts, Part{"run", fmt.Sprintf("%s level, seed %d", s.Model.Network, s.Model.Seed)})
}

// describeOptions describes what only some machines have.
func (s *Simulation) describeOptions() (parts []Part) {
	m, stack := &s.Model.Machine, s.Fabric.Stack
	add := func(name, format string, args ...any) {
		parts = append(parts, Part{name, fmt.Sprintf(format, args...)})
	}
	if p := m.Node.Stream; p != nil {
		size := func(words int) units.Bytes { return units.Bytes(words * model.WordBytes) }
		rate := func(words float64) units.Bandwidth {
			return units.Bandwidth(words * model.WordBytes / p.Cycle.Seconds())
		}
		add("clusters", "%d of %s, with a cycle of %s; each has %s of LRF and %s of SRF", p.Clusters,
			units.Count(p.Cluster.FPUs, "FPU"), p.Cycle, units.Count(p.Cluster.Registers, "word"), units.Count(p.SRF, "word"))
		add("cache", "%s at %s", size(p.Cache.Words), rate(p.Cache.Rate))
		add("dram", "%s at %s", p.DRAM.Size, rate(p.DRAM.Rate))
	}
	parts = append(parts, describeCards(m)...)
	if f := s.Fabric; f.Rails != nil {
		use := "each rank keeps to one"
		if m.NIC.Stripe != 0 {
			use = fmt.Sprintf("a message takes as many as get %s each", m.NIC.Stripe)
		}
		if m.NIC.Rotate {
			use = "messages take them in turn"
			if m.NIC.Stripe != 0 {
				use += fmt.Sprintf(", as many as get %s each", m.NIC.Stripe)
			}
		}
		ports := 0
		for _, host := range f.Hosts {
			ports += len(f.Rails[host])
		}
		add("rails", "%s on %s; %s", units.Count(ports, "port"), units.Count(len(f.Hosts), "host"), use)
	}
	if hosts := s.Fabric.Forwarders; hosts > 0 {
		add("forwarding", "by %s, each with a switch inside", units.Count(hosts, "host"))
	}
	if m.Noise != nil {
		add("noise", "takes each core for %s in every %s", m.Noise.Takes, m.Noise.Every)
	}
	if m.Myrinet != nil {
		add("packets", "Myrinet's, with %s ports and type %#04x", m.Myrinet.Ports, m.Myrinet.Type)
	}
	if m.NIC.Memory != 0 {
		add("memory", "%s on each side of an interface", m.NIC.Memory)
	}
	if bus := m.NIC.Bus; bus != nil {
		add("bus", "%s, set-up %s; sends by %s, receives by %s", bus.Bandwidth, bus.Setup, bus.Send, bus.Receive)
	}
	if m.Stack != "" {
		add("stack", "%s: %s to send and %s to receive; at each end %s a packet and %s a byte; header %s",
			m.Stack, stack.Send, stack.Receive, stack.PerPacket, units.FormatSeconds(float64(stack.PerByte)), stack.Header)
	}
	if r := m.NIC.Reliable; r != nil {
		add("resends", "after %s, with a window of %s, for up to %s", r.Timeout, units.Count(r.Window, "packet"), r.GiveUp)
	}
	if m.Switch.ResetAfter != 0 {
		add("resets", "of a packet that is blocked for %s", m.Switch.ResetAfter)
	}
	if faults := m.Faults; faults.BitErrorRate != 0 || len(faults.Outages) > 0 {
		add("faults", "bit error rate %g, %s", faults.BitErrorRate, units.Count(len(faults.Outages), "outage"))
	}
	parts = append(parts, s.describeCost()...)
	if start := s.Mapped; start != nil {
		add("mapper", "on %s; finds %s in %s with %s, and explores again after a pause of %s", s.Fabric.Name(start.Chart.Home),
			units.Count(len(start.Chart.Switches), "switch"), start.Duration, units.Count(start.Probes, "probe"), m.Mapper.Pause)
	}
	return parts
}

func describeNodes(m *model.Machine) string {
	speed := "no speed"
	if m.Node.Speed != 0 {
		speed = m.Node.Speed.String() + " a core"
	}
	if m.Node.Stream != nil {
		speed = "a stream processor of " + m.Node.Stream.Peak().String()
	}
	if d := m.Node.DGEMM; d != (model.DGEMM{Efficiency: 1}) {
		speed += fmt.Sprintf(" (DGEMM by shape, up to %s)", cmp.Or(d.Speed, m.Node.Speed)*units.FlopRate(d.Efficiency))
	}
	if m.Node.Slowdown != 1 {
		speed += fmt.Sprintf(", with a slowdown of %g", m.Node.Slowdown)
	}
	if m.Node.Spread+m.Node.Variation > 0 {
		speed += fmt.Sprintf(", varying by %.3g%% between sockets and %.3g%% between calls", 100*m.Node.Spread, 100*m.Node.Variation)
	}
	if len(m.Nodes) > 0 {
		speed += ", but for those named in nodes"
	}
	ranks := units.Count(m.RanksPerHost, "rank") + " a host"
	if m.DealsRanks() {
		ranks = "ranks by default to all hosts in turn, in " + map[string]string{model.InTurn: "declared order", model.ByName: "order of name"}[m.MPI.Deployment]
	}
	return fmt.Sprintf("%s, %s, %s", units.Count(m.Node.Cores, "core"), speed, ranks)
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
	if nic.MTU != 0 && !nic.Has("mtu") {
		mtu += " (assumed)"
	}
	return fmt.Sprintf("start-up %s, header %s, %s", nic.Startup, nic.Header, mtu)
}

// describeRate marks a figure of the machine's that is a typical value.
func describeRate(m *model.Machine, figure usage.Figure, rate units.Bandwidth) string {
	if slices.ContainsFunc(m.Typical, func(t model.Typical) bool { return t.Figure == figure }) {
		return rate.String() + " (typical)"
	}
	return rate.String()
}

func describeMemory(m *model.Machine) string {
	n := &m.Node
	text := "bandwidth " + describeRate(m, usage.HostMemoryBandwidth, n.MemoryBandwidth)
	if n.CoreMemoryBandwidth < n.MemoryBandwidth {
		text += ", of which one core reaches " + describeRate(m, usage.CoreMemoryBandwidth, n.CoreMemoryBandwidth)
	}
	if n.Memory != 0 {
		text = units.Format(float64(n.Memory), "B") + "; " + text
	}
	return text
}

func describeLoopback(m *model.Machine) string {
	l := m.Loopback
	if l.OverNetwork {
		return fmt.Sprintf("messages take the network's route from the host to itself, or move at %s if it has none", l.Bandwidth)
	}
	if l.Total < l.Bandwidth {
		return fmt.Sprintf("latency %s; all messages share %s", l.Latency, l.Total)
	}
	text := fmt.Sprintf("latency %s; each message moves at %s", l.Latency, describeRate(m, usage.LoopbackBandwidth, l.Bandwidth))
	if float64(l.Total) == model.Unlimited {
		return text
	}
	return text + ", and all share " + l.Total.String()
}

func describeRouted(m *model.Machine) string {
	text := "each message takes L and G from its route, and its overheads from mpi"
	if m.LogGP != nil {
		text += ", except for " + m.LogGP.String()
	}
	return text
}

func describeMPI(m model.MPI) string {
	limit := "no eager limit"
	if m.EagerLimit != nil {
		limit = "eager up to " + m.EagerLimit.String()
	}
	text := fmt.Sprintf("%s, %s rendezvous, envelope %s, overheads %s and %s", limit, m.Rendezvous, m.Envelope, m.SendOverhead, m.ReceiveOverhead)
	if pieces := len(m.BetweenHosts) + len(m.WithinHost); pieces > 0 {
		text += "; further costs in " + units.Count(pieces, "piece") + " by size"
	}
	if m.SendBuffer != nil {
		text += "; a send buffer of " + m.SendBuffer.Size.String()
	}
	if m.Burst != nil {
		text += "; bursts of " + m.Burst.Size.String()
	}
	if b := m.BesideCompute; b != nil {
		text += fmt.Sprintf("; from %s, %.3g times slower beside computing", b.From, b.Slowdown)
	}
	return text
}

func describeCollectives(m *model.MPI) string {
	var named []string
	for op := range collective.Alltoallv + 1 {
		if choice := m.Collectives.Of(op.String()); choice != nil && len(*choice) > 0 {
			named = append(named, fmt.Sprintf("%s %s", op, choice))
		}
	}
	if named == nil {
		return "chosen by size and ranks, as " + m.Library + " does"
	}
	return strings.Join(named, ", ") + "; the others as " + m.Library + " chooses"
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
