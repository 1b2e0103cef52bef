package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

var partNames = [...]string{"Computing", "Overhead", "Moving data", "Contention", "Idle time, for a source, a timer or a blocked program,"}

// Sentences says where the time went, and who caused the waiting.
func (r Run) Sentences(hotspots []Hotspot, use *Utilisation) []string {
	if r.Time == 0 {
		return []string{"Nothing in this run takes any time."}
	}
	totals := r.Tracer.Last.TotalsAt(r.Time)
	share := func(part timeline.Part) string {
		return Percent(workload.Ratio(totals[part].Seconds(), r.Time.Seconds()))
	}
	largest := timeline.Part(slices.Index(totals[:], slices.Max(totals[:])))
	lead := fmt.Sprintf("%s is %s of the critical path", partNames[largest], share(largest))
	if largest != timeline.Contention && totals[timeline.Contention] > 0 {
		lead += ", and contention " + share(timeline.Contention)
	}
	if r.isOpenLoop() {
		lead = fmt.Sprintf("On average a message takes %s, and waits %s inside the network",
			units.FormatSeconds(r.Metrics["mean_latency_s"]), units.FormatSeconds(r.Waiting()/float64(r.Messages)))
	}
	return []string{lead + ". " + r.worstHotspot(hotspots, largest == timeline.Contention && !r.isOpenLoop()), extremes(use)}
}

func (r Run) worstHotspot(hotspots []Hotspot, leads bool) string {
	if len(hotspots) == 0 {
		return "No " + r.Traveller + " waited inside the network."
	}
	// A port stands out if it has a tenth of all the waiting, or several times its even share.
	rank, matters := r.LeadingHotspot()
	h, opening := hotspots[rank], "Contention starts at"
	if leads {
		opening = "It starts at"
	}
	switch share := h.Delay / r.Waiting(); {
	case rank > 0:
	case share < 0.1 && share*float64(len(hotspots)) < 5:
		opening = fmt.Sprintf("Waiting is spread over %s; the worst is", units.Count(len(hotspots), "port"))
	case !matters:
		opening = "Away from that path, " + r.Traveller + "s wait most for"
	case share < 0.1:
		opening = fmt.Sprintf("%s %s; the worst is", opening, units.Count(len(hotspots), "port"))
	}
	text := fmt.Sprintf("%s %s, which cost %ss %s", opening, Label(h.Port, h.To), r.Traveller, units.FormatSeconds(h.Delay))
	switch len(h.Victims) {
	case 0:
	case 1:
		text += fmt.Sprintf(", %s of that to %s, which never uses it", units.FormatSeconds(h.VictimDelay), h.Victims[0])
	default:
		text += fmt.Sprintf(", %s of that to flows such as %s, which never use it", units.FormatSeconds(h.VictimDelay), h.Victims[0])
	}
	return text + "."
}

func extremes(use *Utilisation) string {
	var sentences []string
	if busiest, idlest := use.Links[0], use.Links[len(use.Links)-1]; busiest.Bytes > 0 {
		unused := len(use.Links) - 1 - slices.IndexFunc(use.Links, func(l LinkUse) bool { return l.Bytes == 0 })
		text := fmt.Sprintf("The busiest link is %s, at %s; ", Label(busiest.Port, busiest.To), Percent(busiest.Share))
		switch {
		case idlest.Bytes > 0:
			text += fmt.Sprintf("the idlest is %s, at %s.", idlest.Port, Percent(idlest.Share))
		case unused > 0:
			text += fmt.Sprintf("%s and %s carried nothing.", idlest.Port, units.Count(unused, "other"))
		default:
			text += idlest.Port + " carried nothing."
		}
		sentences = append(sentences, text)
	}
	if busiest, idlest := use.Nodes[0], use.Nodes[len(use.Nodes)-1]; busiest.ChipsBusy > 0 {
		sentences = append(sentences, fmt.Sprintf("On %s the cards' chips work for %s of the run, and the cores for %s.", busiest.Host, Percent(busiest.ChipsShare), Percent(busiest.Share)))
	} else if busiest.Busy > 0 && len(use.Nodes) == 1 {
		sentences = append(sentences, fmt.Sprintf("The node works for %s of the run.", Percent(busiest.Share)))
	} else if busiest.Busy > 0 {
		sentences = append(sentences, fmt.Sprintf("The busiest node is %s, at %s; the idlest is %s, at %s.",
			busiest.Host, Percent(busiest.Share), idlest.Host, Percent(idlest.Share)))
	}
	if sentences == nil {
		return "No link carried a byte, and no node computed."
	}
	return strings.Join(sentences, " ")
}

// Percent never rounds something to nothing.
func Percent(share float64) string {
	if share > 0 && share < 0.005 {
		return "under 1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}
