package gputrace

import (
	"cmp"
	"slices"
)

// A Summary says what a trace holds. Its counts and times are sums over the ranks that have a file.
type Summary struct {
	Format string `json:"format"`
	// Ranks is 0 if a lone file does not say how many there were.
	Ranks int    `json:"ranks"`
	Files int    `json:"files"`
	GPU   string `json:"gpu,omitempty"`
	// SizeUnit is "bytes" or "elements".
	SizeUnit string `json:"size_unit"`

	Host        Tally `json:"host"`
	Kernels     Tally `json:"kernels"`
	Collectives Tally `json:"collectives"`
	Sends       Tally `json:"sends"`
	Receives    Tally `json:"receives"`
	// Untimed counts the kernels that have no recorded time, and are priced by their work.
	Untimed int `json:"untimed_kernels"`
	// Streams is the most that a rank has.
	Streams int `json:"streams"`
	// InfersWaits is set if the trace does not say what its streams waited for.
	InfersWaits   bool           `json:"infers_waits,omitzero"`
	Communicators []Communicator `json:"communicators"`
	// Steps are those of the first rank.
	Steps []StepSummary `json:"steps,omitempty"`
}

// A Tally sums up nodes of one kind.
type Tally struct {
	Count   int     `json:"count"`
	Seconds float64 `json:"recorded_s"`
	// Size is that of their inputs, if they communicate.
	Size float64 `json:"size,omitzero"`
}

// A Communicator lists the collectives of one group.
type Communicator struct {
	Name string `json:"name"`
	// Ranks is left out for all ranks of a program of unknown size.
	Ranks []int32   `json:"ranks,omitempty"`
	Calls []OpTally `json:"calls"`
}

// An OpTally sums up a group's calls of one collective. Its size is that of one member's inputs.
type OpTally struct {
	Op    string  `json:"op"`
	Count int     `json:"count"`
	Size  float64 `json:"size"`
}

type StepSummary struct {
	Number  int     `json:"number"`
	Seconds float64 `json:"recorded_s"`
}

func (t *Trace) Summary() *Summary {
	s := &Summary{Format: t.Format, Ranks: t.WorldSize, Files: len(t.Ranks), GPU: t.Device.Name, SizeUnit: "bytes", InfersWaits: t.InfersWaits, Communicators: t.communicators()}
	if t.CountsElements {
		s.SizeUnit = "elements"
	}
	tallies := [...]*Tally{Mark: {}, Host: &s.Host, Kernel: &s.Kernels, Collective: &s.Collectives, Send: &s.Sends, Receive: &s.Receives}
	for _, r := range t.Ranks {
		s.Streams = max(s.Streams, len(r.Streams))
		for _, n := range r.Nodes {
			tally := tallies[n.Kind]
			tally.Count, tally.Seconds = tally.Count+1, tally.Seconds+n.Seconds
			if n.Kind.Communicates() {
				tally.Size += float64(n.Size)
			} else if n.NeedsPrice() {
				s.Untimed++
			}
		}
	}
	for _, step := range t.Ranks[0].Steps {
		s.Steps = append(s.Steps, StepSummary{step.Number, step.Seconds})
	}
	return s
}

func (t *Trace) communicators() []Communicator {
	all, index := []Communicator{}, map[*Group]int{}
	for _, call := range t.Calls {
		if call.Op == Transfer {
			continue
		}
		if _, isListed := index[call.Group]; !isListed {
			index[call.Group], all = len(all), append(all, Communicator{Name: call.Group.Name, Ranks: call.Group.Ranks})
		}
		c := &all[index[call.Group]]
		i := slices.IndexFunc(c.Calls, func(o OpTally) bool { return o.Op == call.Op.String() })
		if i < 0 {
			i, c.Calls = len(c.Calls), append(c.Calls, OpTally{Op: call.Op.String()})
		}
		c.Calls[i].Count++
		c.Calls[i].Size += float64(call.Size)
	}
	// Names are mostly numbers.
	slices.SortStableFunc(all, func(a, b Communicator) int {
		return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return all
}
