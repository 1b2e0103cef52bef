// Package workload defines what every kind of workload offers. Each kind is a package below it.
package workload

import (
	"context"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel/offload"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/host/streamproc"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// A Workload is a struct of keys for document.Decode. Prepare and Bind are called once each, in that order; after
// that it must not change, since runs may share it.
type Workload interface {
	// Prepare reads what the keys refer to, and says how large a machine is needed.
	Prepare(ctx context.Context, m *model.Machine, warnings *diag.Warnings) (Demand, error)
	// Bind checks the workload against the machine that was built for it.
	Bind(f *fabric.Fabric, warnings *diag.Warnings) error
	Start(env *Env) Run
	// Describe says in a few words what will run.
	Describe() string
}

// Kinds returns an empty workload of each kind.
type Kinds func() map[string]Workload

// Decode reads a workload's keys.
func (k Kinds) Decode(spec *config.Node) (Workload, error) {
	if len(spec.Fields) == 0 && spec.Kind != config.Scalar {
		return nil, spec.Pos.Errorf("the workload is empty").Hint("give it a kind, as in {kind: ping-pong, size: 1 MiB}")
	}
	kinds := k()
	kind, err := config.KindOf(spec, "workload", slices.Sorted(maps.Keys(kinds)))
	if err != nil {
		return nil, err
	}
	return kinds[kind], config.Decode(spec, "the "+kind+" workload", kinds[kind])
}

// A Routed workload has routes of its own, in place of the machine's routing.
type Routed interface {
	Routes() [][]routing.Hop
}

// A Grouped workload keeps to some of the hosts, and its messages stay within groups of them.
type Grouped interface {
	// Groups gives the host of each member of each group, once it is bound.
	Groups() [][]int32
}

// A Composite workload runs others side by side.
type Composite interface {
	Parts() []Part
}

// A Part is one of the workloads of a Composite.
type Part struct {
	Workload
	// Path leads from the keys of the whole to its own.
	Path []string
}

// Common holds what every workload's keys have.
type Common struct {
	config.Origin
	Kind string `key:"kind"`
}

// A Demand is so many ranks on so many hosts. It is zero for a workload that takes the machine as it is.
type Demand struct {
	Ranks, Hosts int
	// TakesFewer is set if the ranks make do with the machine's hosts, where those are fewer than Hosts.
	TakesFewer bool
}

// Env is what one run gives its workload.
type Env struct {
	*sched.Runtime
	// Context is for a workload that may take long inside one event.
	Context context.Context
	Machine *model.Machine
	// Network joins ends, and takes a message to its sender through the switch. OfHosts joins hosts, by all their ports,
	// and keeps such a message inside.
	Network, OfHosts network.Network
	// Release frees what a message has Kept in the memory of a host's interface.
	Release  func(host int32, bytes int64)
	Cards    *offload.Cards
	Seed     uint64
	Warnings *diag.Warnings

	deferred []func()
}

// Defer leaves something for Close to do, however the run ends.
func (e *Env) Defer(do func()) { e.deferred = append(e.deferred, do) }

func (e *Env) Close() {
	for _, do := range e.deferred {
		do()
	}
}

func (e *Env) NewWorld() *mpi.World { return mpi.NewWorld(e.Runtime, e.OfHosts, &e.Machine.MPI) }

type Run interface {
	// Progress estimates the share of the work that is done.
	Progress() float64
	// Finish is called when no event is left.
	Finish() (Outcome, error)
}

type Outcome struct {
	// Ends holds when each rank finished.
	Ends            []sim.Time
	Messages, Bytes int64
	Metrics         map[string]float64
	Findings        []Finding
	// LimitedBy names what sets the highest rate, for a workload that has one.
	LimitedBy string
	HPL       []HPLRun
	// Breakdown is set by a workload that times its own parts.
	Breakdown []Timer
	// Stream is set for a program of stream processors, and sums up all of them.
	Stream *streamproc.Profile
	// These are set for a recorded program. ComputeRule says in words how its CPU time was scaled.
	ComputeRule       string
	CallSites, Phases []Share
}

// A Share is what a call site or a phase took of a run. Its times are means over the ranks, and its counts are sums.
type Share struct {
	Name string `json:"name"`
	// MPI is the time inside the calls, waiting included, and Compute that which leads up to them.
	MPI     float64 `json:"mpi_s"`
	Compute float64 `json:"compute_s"`
	// Blocked is the time before the calls that the program was asleep, or waited for a disk or a device.
	Blocked float64 `json:"blocked_s,omitempty"`
	Calls   int64   `json:"calls"`
	// Bytes is what the calls were given to send.
	Bytes int64 `json:"bytes"`
}

// An HPLRun is one line of HPL's own table.
type HPLRun struct {
	// Variant is HPL's code for the mapping, the look-ahead, the broadcast and the panel's factorisation.
	Variant string  `json:"variant"`
	N       int     `json:"n"`
	NB      int     `json:"nb"`
	P       int     `json:"p"`
	Q       int     `json:"q"`
	Seconds float64 `json:"time_s"`
	Gflops  float64 `json:"gflops"`
}

// A Timer is the time that a rank spent in one part of its program, on average. Metrics has it too.
type Timer struct {
	Name    string  `json:"name"`
	Metric  string  `json:"metric"`
	Seconds float64 `json:"time_s"`
	// Gflops is a rank's rate meanwhile.
	Gflops float64 `json:"gflops,omitzero"`
}

// FinishWorld returns the outcome of an MPI program.
func FinishWorld(w *mpi.World) (Outcome, error) {
	ends, err := w.Finish()
	return Outcome{Ends: ends, Messages: w.Messages, Bytes: w.Bytes, Metrics: map[string]float64{}}, err
}

// Ratio divides, but gives 0 in place of a NaN or an infinity.
func Ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
