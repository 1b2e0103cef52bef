package explain

import (
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
)

const (
	// A part that is busy for saturatedShare of the run is its limit, and one that is busy for clearShare leaves no doubt of that.
	saturatedShare, clearShare = 0.5, 0.8
	// If no part is busy for idleShare, the run is taken to be a chain of waits.
	idleShare = 0.25
)

// isClear reports whether following the critical path could not name another limit.
func (l *Limit) isClear() bool { return l == nil || l.Basis != "utilisation" || l.Share >= clearShare }

// A busyPart is the link or the host's resource that a limit names.
type busyPart struct {
	Limit
	limiter timeline.Limiter
	// evidence says which part is busy, up to its share of the run.
	evidence string
}

// limitByUtilisation needs only what every run counts.
func (r Run) limitByUtilisation() *Limit {
	part := r.busiestResource()
	if link := r.busiestLink(); link.Share > part.Share {
		part = link
	}
	limit, share := part.Limit, Percent(part.Share)
	limit.Kind, limit.Basis = part.limiter.Kind(), "utilisation"
	switch {
	case part.Share >= saturatedShare:
		limit.Text = fmt.Sprintf("The limit is %s: %s %s of the run.", part.limiter, part.evidence, share)
	case part.Share >= idleShare:
		limit.Text = fmt.Sprintf("The likeliest limit is %s: %s %s of the run. For what else it waits for, add --explain.", part.limiter, part.evidence, share)
	default:
		limit.Kind, limit.Where = timeline.LatencyLimit, ""
		limit.Text = fmt.Sprintf("The likeliest limit is latency, since no link, core or bus is busy for even %s of the run. For what it waits for, add --explain.", Percent(idleShare))
	}
	return &limit
}

func (r Run) busiestResource() (part busyPart) {
	var busiest *sched.Resource
	var longest sim.Time
	for _, resource := range r.Resources {
		if resource.Busy <= longest {
			continue
		}
		if limiter, busy := r.BusyWith.Main(resource); busy > longest {
			busiest, longest, part.limiter = resource, busy, limiter
		}
	}
	if busiest != nil {
		part.Where, part.Share = r.Fabric.Name(busiest.Host), min(longest.Seconds()/r.Time.Seconds(), 1)
		part.evidence = fmt.Sprintf("on %s that takes", part.Where)
	}
	return part
}

func (r Run) busiestLink() (part busyPart) {
	busiest, longest := int32(0), 0.0
	for port := range int32(len(r.Meter)) {
		if busy := r.Busy(port); busy > longest {
			busiest, longest = port, busy
		}
	}
	if longest == 0 {
		return part
	}
	return busyPart{Limit{Where: r.Fabric.PortName(busiest), Share: min(longest/r.Time.Seconds(), 1)}, timeline.Links, "the busiest, " + Label(r.Fabric.PortName(busiest), r.Fabric.FarName(busiest)) + ", carries data for"}
}

// Busy returns the seconds for which a port's wire carried bytes. The run need not have been traced.
func (r Run) Busy(port int32) float64 {
	if r.Meter[port].Bytes <= 0 {
		return 0
	}
	return float64(r.Meter[port].Bytes) / float64(r.Fabric.Link[port].Bandwidth)
}
