package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

var partNames = [...]string{"Computing", "Overhead", "Data transfer", "Contention", "Idle time (waiting for a data source, a timer or a blocked program)"}

// Sentences says where the time went and what caused the waiting, in paragraphs of which the first is the answer.
func (r Run) Sentences(hotspots []Hotspot, use *Utilisation) []string {
	if r.Time == 0 {
		return []string{"Nothing in this run takes any time."}
	}
	split, isContended := r.describeSplit()
	if len(hotspots) == 0 {
		return []string{split + " No " + r.Unit + " waits inside the network.", describeExtremes(use)}
	}
	rank, isOnPath := r.LeadingHotspot()
	h, ports := hotspots[rank], units.Count(len(hotspots), "port")
	port := r.DescribePort(r.Blame.Worst()[rank])
	// A port stands out if it has a tenth of all the waiting, or several times its even share.
	share := h.Delay / r.Waiting()
	isMinor := rank == 0 && share < 0.1
	var answer string
	switch {
	case isMinor && share*float64(len(hotspots)) < 5:
		answer = fmt.Sprintf("%s Waiting is spread over %s; the worst is %s.", split, ports, port)
	case !isOnPath:
		answer = fmt.Sprintf("%s Off the critical path, %ss wait most for %s.", split, r.Unit, port)
	case isMinor:
		answer = fmt.Sprintf("%s Contention arises at %s; the worst is %s.", split, ports, port)
	case isContended:
		answer = fmt.Sprintf("The bottleneck is %s. %s", port, split)
	default:
		answer = fmt.Sprintf("%s The critical path waits longest at %s.", split, port)
	}
	if len(h.Victims) == 0 {
		return []string{answer, describeExtremes(use)}
	}
	return []string{answer, describeVictims(h), describeExtremes(use)}
}

// describeSplit names the largest part of the critical path, and reports whether that part is contention.
func (r Run) describeSplit() (text string, isContended bool) {
	if r.isOpenLoop() {
		return fmt.Sprintf("The mean latency is %s, and on average a message waits %s inside the network.",
			units.FormatSeconds(r.Metrics["mean_latency_s"]), units.FormatSeconds(r.Waiting()/float64(r.Messages))), false
	}
	totals := r.Tracer.Last.TotalsAt(r.Time)
	share := func(part timeline.Part) string {
		return Percent(workload.Ratio(totals[part].Seconds(), r.Time.Seconds()))
	}
	largest := timeline.Part(slices.Index(totals[:], slices.Max(totals[:])))
	text = fmt.Sprintf("%s is %s of the critical path", partNames[largest], share(largest))
	if largest != timeline.Contention && totals[timeline.Contention] > 0 {
		text += ", and contention is " + share(timeline.Contention)
	}
	return text + ".", largest == timeline.Contention
}

// DescribePort names a port in words, as "port 1 of switch s1, toward host c".
func (r Run) DescribePort(port int32) string {
	f := r.Fabric
	owner, far := f.Owner[port], "switch "+f.FarName(port)
	if f.IsHost(f.Neighbour(port)) {
		far = "host " + f.FarName(port)
	}
	switch {
	case f.IsHost(owner):
		return "the link out of host " + f.Name(owner)
	case f.HasZones():
		return "link " + Label(f.PortName(port), f.FarName(port))
	}
	return fmt.Sprintf("port %d of switch %s, toward %s", f.Number(port), f.Name(owner), far)
}

func describeVictims(h Hotspot) string {
	format := "Flow %s never uses that port, but loses %s to head-of-line blocking behind it."
	if len(h.Victims) > 1 {
		format = "Flows such as %s never use that port, but lose %s in all to head-of-line blocking behind it."
	}
	return fmt.Sprintf(format, h.Victims[0], units.FormatSeconds(h.VictimDelay))
}

func describeExtremes(use *Utilisation) string {
	var sentences []string
	if busiest, idlest := use.Links[0], use.Links[len(use.Links)-1]; busiest.Bytes > 0 {
		unused := len(use.Links) - 1 - slices.IndexFunc(use.Links, func(l LinkUse) bool { return l.Bytes == 0 })
		text := fmt.Sprintf("The busiest link is %s, at %s utilisation; ", Label(busiest.Port, busiest.To), Percent(busiest.Share))
		switch {
		case idlest.Bytes > 0:
			text += fmt.Sprintf("the least busy is %s, at %s.", idlest.Port, Percent(idlest.Share))
		case unused > 0:
			text += fmt.Sprintf("%s and %s carry nothing.", idlest.Port, units.Count(unused, "other link"))
		default:
			text += idlest.Port + " carries nothing."
		}
		sentences = append(sentences, text)
	}
	if busiest, idlest := use.Nodes[0], use.Nodes[len(use.Nodes)-1]; busiest.ChipsBusy > 0 {
		sentences = append(sentences, fmt.Sprintf("On host %s the accelerator is busy for %s of the run, and the CPU cores for %s.", busiest.Host, Percent(busiest.ChipsShare), Percent(busiest.Share)))
	} else if busiest.Busy > 0 && len(use.Nodes) == 1 {
		sentences = append(sentences, fmt.Sprintf("The node is busy for %s of the run.", Percent(busiest.Share)))
	} else if busiest.Busy > 0 && Percent(busiest.Share) == Percent(idlest.Share) {
		sentences = append(sentences, fmt.Sprintf("Every node is busy for %s of the run.", Percent(busiest.Share)))
	} else if busiest.Busy > 0 {
		sentences = append(sentences, fmt.Sprintf("The busiest node is %s, at %s utilisation; the least busy is %s, at %s.",
			busiest.Host, Percent(busiest.Share), idlest.Host, Percent(idlest.Share)))
	}
	if sentences == nil {
		return "No link carries any data, and no node computes."
	}
	return strings.Join(sentences, " ")
}

// Percent formats a share, and never rounds one above zero to 0%.
func Percent(share float64) string {
	if share > 0 && share < 0.005 {
		return "under 1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}
