package nccl

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	flowlevel "github.com/cutthrough-sim/cutthrough/internal/network/level/flow"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

const mib = 1 << 20

func newLibrary(t machines.Failer, keys string) *Library {
	t.Helper()
	m, g := machines.Build(t, keys)
	f, err := fabric.New(m, g)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return New(m, f)
}

// dgx returns the keys of hosts that are like a DGX H100, on a rail-optimised tree.
func dgx(hosts int, more string) string {
	return fmt.Sprintf(`%s, link: {bandwidth: 50 GB/s, latency: 500 ns}, scale_up: {link: {bandwidth: 450 GB/s, latency: 300 ns}, reduces: true},
		topology: {kind: fat-tree, hosts: %d, rails: 8, radix: 64, rail_optimised: true}, %s`, machines.GPUs(8), hosts, more)
}

// strided divides the first so many GPUs into groups whose members are a stride apart.
func strided(gpus, size, stride int) (groups [][]int32) {
	for block := 0; block+size*stride <= gpus; block += size * stride {
		for first := block; first < block+stride; first++ {
			group := make([]int32, size)
			for i := range group {
				group[i] = int32(first + i*stride)
			}
			groups = append(groups, group)
		}
	}
	return groups
}

// A rig is one run at the flow level. It counts the messages that are sent.
type rig struct {
	network.Network
	*sched.Runtime
	meter fabric.Meter
	sent  int
}

func newRig(l *Library, tracer *timeline.Tracer) *rig {
	engine := new(sim.Engine)
	endpoints := endpoint.NewMessageEndpoints(engine, l.fabric, tracer)
	endpoints.Meter = make(fabric.Meter, len(l.fabric.Peer))
	level := flowlevel.NewExact(engine, l.fabric, endpoints, l.machine.Seed)
	return &rig{Network: level, Runtime: sched.NewRuntime(engine, l.machine, nil, tracer), meter: endpoints.Meter}
}

func (r *rig) Send(m *network.Message) {
	r.sent++
	r.Network.Send(m)
}

// play starts plans together, and returns when each ended, in seconds.
func (r *rig) play(t machines.Failer, thins bool, plans ...*Plan) []float64 {
	t.Helper()
	transport, ends := NewTransport(r.Runtime, r, r.meter, plans, thins), make([]float64, len(plans))
	for i, p := range plans {
		transport.Start(p, sched.Func(func() {
			ends[i] = r.Now().Seconds()
			r.Tracer.MarkEnd()
		}))
	}
	r.run(t)
	if err := transport.Finish(); err != nil {
		t.Fatalf("%v", err)
	}
	return ends
}

func (r *rig) run(t machines.Failer) {
	t.Helper()
	if err := r.Run(func() error { return nil }); err != nil {
		t.Fatalf("%v", err)
	}
}

// drawLibrary returns a machine of GPUs with any taper, perhaps with hashed routes and a slow link.
func drawLibrary(t *rapid.T) *Library {
	between := func(low, high int) int { return rapid.IntRange(low, high).Draw(t, "size") }
	hosts, rails := between(2, 24), 1<<between(0, 2)
	keys := fmt.Sprintf(`%s, link: {bandwidth: 1 GB/s, latency: 400 ns}, nic: {mtu: 4 KiB, header: 30 B}, routing: %s,
		topology: {kind: fat-tree, hosts: %d, rails: %d, radix: 8, taper: %d}`,
		machines.DrawScaleUp(t), rapid.SampledFrom([]string{"destination-mod-k", "ecmp"}).Draw(t, "routing"), hosts, rails, between(1, 3))
	if between(0, 1) == 1 {
		keys += fmt.Sprintf(", links: {n%d: {bandwidth: 300 MB/s}}", between(0, hosts-1))
	}
	return newLibrary(t, keys)
}

// drawPlan returns a call by groups that are regular or shuffled.
func drawPlan(t *rapid.T, l *Library) *Plan {
	between := func(low, high int) int { return rapid.IntRange(low, high).Draw(t, "size") }
	gpus, op := len(l.fabric.GPUs), Op(between(0, int(Send)))
	size := between(2, gpus)
	if op == Send {
		size = 2
	}
	groups := strided(gpus, size, between(1, gpus/size))
	if between(0, 3) == 0 {
		all := slices.Concat(groups...)
		sim.Shuffle(sim.Random(between(0, 1000)), all)
		groups = slices.Collect(slices.Chunk(all, size))
	}
	return l.Communicator(groups).Plan(op, 1<<between(14, 28))
}
