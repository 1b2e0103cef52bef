package endpoint

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
)

// A notifier gives listeners their notices at the right times.
type notifier struct {
	engine   *sim.Engine
	kinds    [network.Arrived + 1]sim.Kind
	messages sim.Slots[*network.Message]

	tracer    *timeline.Tracer
	delayPool sim.Pool[network.Delays]
	fabric    *fabric.Fabric
	// hasBuffers is set at a level whose senders are stalled by backpressure.
	hasBuffers, isUniform bool
}

func newNotifier(engine *sim.Engine, tracer *timeline.Tracer, f *fabric.Fabric) *notifier {
	n := &notifier{engine: engine, tracer: tracer, fabric: f}
	for _, notice := range []network.Notice{network.Departed, network.FirstByte, network.Arrived} {
		n.kinds[notice] = engine.OnAct(func(_, slot int32) {
			m := n.messages.Take(slot)
			if tracer != nil {
				n.resume(m, notice)
			}
			m.Listener.Notify(notice)
		})
		engine.OnPrefetch(n.kinds[notice], func(_, slot int32) int64 { return n.messages.At(slot).Prefetch() })
	}
	return n
}

func (n *notifier) tell(m *network.Message, notice network.Notice, host int32, at sim.Time) {
	if (m.Wants|network.Arrived)&notice != 0 {
		n.engine.At(at, n.kinds[notice], host, n.messages.Put(m))
	}
}

// resume makes a message's journey until now the cause of what follows. Time that is neither start-up nor the fault
// of other flows is transfer, and so is its wait while the interface sends other messages.
func (n *notifier) resume(m *network.Message, notice network.Notice) {
	d, now := m.Delays, n.engine.Now()
	account, subject, latency, lastWait := d.Arrival, m.Subject(), d.Latency, d.LastWait
	if notice == network.Departed {
		account, latency, lastWait = d.Departure, d.LatencyToDepart, 0
	}
	// With one speed, packets wait behind their own flow's only because others have held those up.
	if n.isUniform && (account.Blocked > 0 || len(d.HeldBy.All()) > 0) {
		account.Blocked = max(account.Blocked, account.Stalled)
	}
	var parts timeline.Split
	parts[timeline.Overhead] = min(account.Startup, now-d.Sent)
	parts[timeline.Contention] = min(account.Blocked, now-d.Sent-parts[timeline.Overhead])
	parts[timeline.Transfer] = now - d.Sent - parts[timeline.Overhead] - parts[timeline.Contention]
	step := timeline.Step{
		Subject: subject, Lane: n.fabric.Lane(m.Src, 0), Limiter: m.Limiter(), Start: d.Sent, Parts: parts,
		Latency: min(latency, parts[timeline.Transfer]), HeldBy: d.HeldBy,
	}
	if n.hasBuffers {
		step.Backpressure = max(parts[timeline.Contention]-lastWait, 0)
	}
	n.tracer.ResumeAfter(d.Cause, step)
	if notice != network.Arrived {
		return
	}
	d.Cause = nil
	n.delayPool.Put(d)
}

func (n *notifier) beginDelays(m *network.Message) {
	m.Delays = n.delayPool.Get()
	*m.Delays = network.Delays{Cause: n.tracer.Current(), Sent: n.engine.Now()}
}
