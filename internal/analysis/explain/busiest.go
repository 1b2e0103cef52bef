package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

const (
	// A part that is busy for saturatedShare of the run is its limit, and one that is busy for clearShare leaves no doubt of that.
	saturatedShare, clearShare = 0.5, 0.8
	// If no part is busy for idleShare, the run is taken to be a chain of waits.
	idleShare = 0.25
)

// A busyPart is the link, the switch or the host's resource that a limiter keeps busiest.
type busyPart struct {
	limiter timeline.Limiter
	where   string
	share   float64
	// evidence says which part it is, up to its share of the run.
	evidence string
}

func (p busyPart) String() string {
	return fmt.Sprintf("%s: %s %s of the run", p.limiter, p.evidence, Percent(p.share))
}

// busyParts needs only what every run counts. It has an entry for each limiter, busiest first.
func (r Run) busyParts() []busyPart {
	parts := []busyPart{r.busiestLink(), r.busiestSwitch()}
	for limiter, times := range r.BusyWith {
		if len(times) > 0 {
			id := slices.Index(times, slices.Max(times))
			place := r.placeOf(r.Resources[id])
			parts = append(parts, busyPart{timeline.Limiter(limiter), place, r.shareOfRun(times[id].Seconds()), "on " + place + " that takes"})
		}
	}
	slices.SortStableFunc(parts, func(a, b busyPart) int { return cmp.Compare(b.share, a.share) })
	return parts
}

func (r Run) shareOfRun(seconds float64) float64 {
	return min(workload.Ratio(seconds, r.Time.Seconds()), 1)
}

// isClear reports whether following the critical path could not name another limit than the busiest part.
func isClear(parts []busyPart) bool {
	return parts[0].share >= clearShare && parts[1].share < clearShare
}

func (r Run) limitByUtilisation() *Limit {
	parts := r.busyParts()
	busiest := parts[0]
	limit := &Limit{Kind: busiest.limiter.Kind(), Where: busiest.where, Share: busiest.share, Basis: "utilisation"}
	switch {
	case parts[1].share >= clearShare:
		limit.Text = fmt.Sprintf("Two limits are close. One is %s. The other is %s. To tell which the run waits for, add --explain.", busiest, parts[1])
	case busiest.share >= saturatedShare:
		limit.Text = fmt.Sprintf("The limit is %s.", busiest)
	case busiest.share >= idleShare:
		limit.Text = fmt.Sprintf("The likeliest limit is %s. For what else it waits for, add --explain.", busiest)
	default:
		limit.Kind, limit.Where = timeline.LatencyLimit, ""
		limit.Text = fmt.Sprintf("No link, core or bus is busy for even %s of the run, so the limit is the latency of steps that wait for each other. To see which, add --explain.", Percent(idleShare))
	}
	return limit
}

// BusiestPort returns the port that carried bytes for longest, or -1.
func (r Run) BusiestPort() int32 {
	busiest, longest := int32(-1), 0.0
	for port := range int32(len(r.Meter)) {
		if busy := r.Busy(port); busy > longest && !r.Fabric.IsInnerGPULink(port) {
			busiest, longest = port, busy
		}
	}
	return busiest
}

func (r Run) busiestLink() busyPart {
	port := r.BusiestPort()
	if port < 0 {
		return busyPart{}
	}
	name := r.Fabric.PortName(port)
	return busyPart{timeline.Links, name, r.shareOfRun(r.Busy(port)), "the busiest, " + Label(name, r.Fabric.FarName(port)) + ", carries data for"}
}

// busiestSwitch is for a run that limits the total bandwidth of a switch.
func (r Run) busiestSwitch() (part busyPart) {
	f := r.Fabric
	offset, _ := f.Offsets()
	for node := f.NICs() + offset; node < f.Nodes() && f.Switch.Bandwidth != 0 && r.sharesBackplanes; node++ {
		var bytes float64
		for port, end := f.Ports(node); port < end; port++ {
			bytes += float64(r.Meter[port].Bytes)
		}
		if share := r.shareOfRun(bytes / float64(f.Switch.Bandwidth)); share > part.share {
			part = busyPart{timeline.Backplane, f.Name(node), share, "the busiest, " + f.Name(node) + ", needs it for"}
		}
	}
	return part
}

// Busy returns the seconds for which a port's wire carried bytes. The run need not have been traced.
func (r Run) Busy(port int32) float64 {
	if r.Meter[port].Bytes <= 0 {
		return 0
	}
	return float64(r.Meter[port].Bytes) / float64(r.Fabric.Link[port].Bandwidth)
}
