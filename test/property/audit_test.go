package property

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// audit runs a model again, and holds three counts to each other: the programs' own, which is in the result; that of a
// tap between them and the network; and each port's, which the level keeps.
func audit(ctx context.Context, s *simulation.Simulation, result *cutthrough.Result) error {
	b, tapped := &books{Workload: s.Workload, fabric: s.Fabric, due: map[int32]tally{}}, *s
	tapped.Workload = b
	report, err := tapped.Run(ctx, new(timeline.Tracer), nil)
	if err != nil {
		return fmt.Errorf("the second run fails: %w", err)
	}
	if report.Time.Seconds() != result.Seconds || report.Bytes != result.Bytes {
		return fmt.Errorf("the second run sends %d B in %g s, but the first %d B in %g s", report.Bytes, report.Time.Seconds(), result.Bytes, result.Seconds)
	}
	return cmp.Or(b.checkMessages(&s.Model.Machine, report), b.checkEnds(s, report), b.checkLinks(s, report))
}

type tally struct{ messages, packets, bytes int64 }

// books is a workload whose messages are counted as they enter the network and as they leave it.
type books struct {
	workload.Workload
	fabric                *fabric.Fabric
	env                   *workload.Env
	sent, delivered, lost tally
	// due is what was delivered to each host by its cables.
	due map[int32]tally
}

func (b *books) Start(env *workload.Env) workload.Run {
	b.env, env.Network, env.OfHosts = env, b.tap(env.Network, false), b.tap(env.OfHosts, true)
	return b.Workload.Start(env)
}

func (b *books) plus(t tally, bytes int64) tally {
	return tally{t.messages + 1, t.packets + b.fabric.Packets(bytes), t.bytes + bytes}
}

type tap struct {
	network.Network
	*books
	hasLoopback bool
}

type carrierTap struct{ tap }

func (b *books) tap(n network.Network, hasLoopback bool) network.Network {
	if _, carries := n.(mpi.CoreCarrier); carries {
		return carrierTap{tap{n, b, true}}
	}
	return tap{n, b, hasLoopback}
}

func (t tap) Send(m *network.Message) { t.Network.Send(t.follow(m)) }

func (t carrierTap) Carry(m *network.Message, from, to int32, extra sim.Time) {
	t.Network.(mpi.CoreCarrier).Carry(t.follow(m), from, to, extra)
}

func (t tap) follow(m *network.Message) *network.Message {
	t.sent, m.Listener = t.plus(t.sent, m.Bytes), follower{t, m, m.Listener}
	return m
}

type follower struct {
	tap
	message *network.Message
	owner   network.Listener
}

func (f follower) HasRoom() bool {
	keeper, ok := f.owner.(network.AdmissionControl)
	return !ok || keeper.HasRoom()
}

func (f follower) Notify(notice network.Notice) {
	switch m := f.message; {
	case notice != network.Arrived:
	case m.Status.IsLoss():
		f.lost = f.plus(f.lost, m.Bytes)
	default:
		f.delivered = f.plus(f.delivered, m.Bytes)
		if host := f.fabric.HostOf(m.Dst); m.Src != m.Dst || m.Route != nil || !f.hasLoopback {
			f.due[host] = f.plus(f.due[host], m.Bytes)
		}
	}
	f.owner.Notify(notice)
}

// checkMessages holds what the programs sent to what was delivered or lost.
func (b *books) checkMessages(m *model.Machine, report *simulation.Result) error {
	settled := b.delivered.bytes + b.lost.bytes
	if b.sent.bytes != settled || b.sent.messages != b.delivered.messages+b.lost.messages {
		return fmt.Errorf("the network took %+v, delivered %+v and lost %+v", b.sent, b.delivered, b.lost)
	}
	// MPI adds envelopes, and stands for a slower or faster transfer by more or fewer bytes.
	mayGrow, mayShrink := m.MPI.Envelope != 0, m.MPI.Burst != nil
	for _, piece := range slices.Concat(m.MPI.BetweenHosts, m.MPI.WithinHost) {
		mayGrow, mayShrink = mayGrow || piece.Efficiency < 1, mayShrink || piece.Efficiency > 1
	}
	if beside := m.MPI.BesideCompute; beside != nil {
		mayGrow, mayShrink = mayGrow || beside.Slowdown > 1, mayShrink || beside.Slowdown < 1
	}
	if settled < report.Bytes && !mayShrink || settled > report.Bytes && !mayGrow {
		return fmt.Errorf("the programs sent %d B, but %d B were delivered and %d B lost", report.Bytes, b.delivered.bytes, b.lost.bytes)
	}
	var counted int64
	if report.Faults != nil {
		counted = report.Faults.MessagesLost
	}
	if counted != b.lost.messages {
		return fmt.Errorf("%d messages were lost, but the result counts %d", b.lost.messages, counted)
	}
	return nil
}

// checkEnds holds what was delivered to each host, with its headers, to what the host's cables brought.
func (b *books) checkEnds(s *simulation.Simulation, report *simulation.Result) error {
	f, brought := s.Fabric, map[int32]int64{}
	for end := range f.Ends {
		if f.Peer[end] != topology.Unused {
			brought[f.HostOf(end)] += report.Blame.Bytes[f.Peer[end]]
		}
	}
	header, isLogGP := f.Header+int64(f.Stack.Header), s.FollowsLogGOPS()
	if isLogGP {
		header = 0
	}
	// Resends, acknowledgements, probes, route bytes and the headers of stripes come on top. With loggp alone, so does
	// what a host sends to itself.
	isExact := report.Faults == nil && (isLogGP || f.Myrinet == nil && (f.Rails == nil || header == 0)) && s.Model.Machine.Has("topology")
	for _, host := range f.Hosts {
		if due := b.due[host].bytes + header*b.due[host].packets; brought[host] < due || isExact && brought[host] > due {
			return fmt.Errorf("%s was delivered %d B with headers, but its cables brought %d B", f.Name(host), due, brought[host])
		}
	}
	return nil
}

// checkLinks holds each link's bytes to its bandwidth for the length of the run.
func (b *books) checkLinks(s *simulation.Simulation, report *simulation.Result) error {
	f, m, length := s.Fabric, &s.Model.Machine, report.Time
	if report.Faults != nil {
		length = b.env.Now() // Acknowledgements and resends outlast the programs.
	}
	length += sim.Time(b.sent.packets) // Each one's time is rounded to a picosecond.
	for port, bytes := range report.Blame.Bytes {
		link, peer := f.Link[port], f.Peer[port]
		switch {
		case peer == topology.Unused || s.MovesPackets():
		case s.Model.Network == model.LogGPLevel:
			// Messages meet only at their ends, a stated G may be any, and MPI's handshakes wait for nothing.
			if f.IsTrunk(int32(port)) || f.Places != nil || m.Has("loggp") {
				continue
			}
			bytes -= b.sent.messages * (f.Overhead(int(f.Switches())) + int64(m.MPI.Envelope))
		case link.Sharing == topology.Nothing || f.Direct && !f.IsTrunk(int32(port)): // These limit no sum.
			continue
		case link.Sharing == topology.BothWays:
			bytes += report.Blame.Bytes[peer]
		}
		if most := float64(link.Bandwidth) * length.Seconds(); float64(bytes) > most*(1+1e-9) {
			return fmt.Errorf("%s carries %d B in %s, where %g B fit", f.PortName(int32(port)), bytes, report.Time, most)
		}
	}
	return nil
}
