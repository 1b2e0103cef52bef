package kineto

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
)

var ncclKernel = regexp.MustCompile(`^(void )?(n|r|ms)ccl`)

// commArgs describe a collective, on its kernel or on one of the host's notes.
type commArgs struct {
	Collective  word `json:"Collective name"`
	Elements    word `json:"In msg nelems"`
	Type        word `json:"dtype"`
	GroupName   word `json:"Process Group Name"`
	GroupRanks  word `json:"Process Group Ranks"`
	GroupSize   word `json:"Group size"`
	FirstRank   word `json:"Global rank start"`
	RankStride  word `json:"Global rank stride"`
	Source      word `json:"Src Rank"`
	Destination word `json:"Dst Rank"`
	// Any operator has these if the profiler records shapes.
	Shapes json.RawMessage `json:"Input Dims"`
	Types  json.RawMessage `json:"Input type"`
}

// A note is a host's event around the launch of a collective: record_param_comms, or one such as nccl:all_reduce.
type note struct {
	span
	name string
	commArgs
}

// findCommunication says what each of NCCL's kernels does, from its own arguments or else from the host's notes.
func (p *profile) findCommunication(warnings *diag.Warnings) error {
	if p.usesGloo {
		warnings.Addf("%s: Gloo's collectives are not simulated: they keep their recorded time, as work of the host", p.trace.At())
	}
	for _, t := range p.threads {
		slices.SortStableFunc(t.notes, func(a, b *note) int { return cmp.Compare(a.start, b.start) })
	}
	groups := &groupFinder{profile: p, known: map[[5]word]*gputrace.Group{}, warnings: warnings}
	for i, c := range p.calls {
		if !slices.ContainsFunc(c.launched, (*activity).communicates) {
			continue
		}
		notes := c.thread.takeNotes(c.start)
		p.markLaunch(i, notes)
		for _, a := range c.launched {
			if a.communicates() {
				if err := groups.describe(a, notes); err != nil {
					return err
				}
				notes = nil
			}
		}
	}
	return nil
}

// takeNotes returns those that began since the thread's last collective.
func (t *thread) takeNotes(now float64) (taken []*note) {
	count := 0
	for count < len(t.notes) && t.notes[count].start <= now {
		count++
	}
	taken, t.notes = t.notes[:count], t.notes[count:]
	return taken
}

// markLaunch marks the calls around the one that launches a collective, as far as the outermost of its notes reaches.
func (p *profile) markLaunch(index int, notes []*note) {
	launch := p.calls[index]
	i := slices.IndexFunc(notes, func(n *note) bool { return n.contains(launch.start) })
	if i < 0 {
		return
	}
	for index > 0 && notes[i].contains(p.calls[index-1].start) {
		index--
	}
	for _, c := range p.calls[index:] {
		if !notes[i].contains(c.start) {
			return
		}
		c.isInCollective = c.isInCollective || c.thread == launch.thread
	}
}

// sizedArgs returns the best account of what a kernel does: one collective, or a batch.
func sizedArgs(a *activity, notes []*note) []commArgs {
	var described, shaped []commArgs
	var around *commArgs
	for _, n := range notes {
		if args := n.commArgs; args.isSized() {
			described = append(described, args)
		} else if args.Collective = word(n.name); args.takeShape() && args.isSized() {
			shaped = append(shaped, args)
		} else {
			continue
		}
		if n.contains(a.call.start) && around == nil {
			around = &n.commArgs
		}
	}
	batch := described
	if batch == nil {
		batch = shaped
	}
	switch {
	case len(batch) > 1 && !slices.ContainsFunc(batch, func(args commArgs) bool { return !args.isTransfer() }):
		return batch
	case a.args.isSized():
		return []commArgs{*a.args}
	case around != nil:
		// Earlier notes are of calls that launched nothing, as in a group of one.
		return batch[len(batch)-1:]
	}
	return batch
}

// takeShape takes the size from an operator's first input, and reports whether it has one.
func (c *commArgs) takeShape() bool {
	var shapes []json.RawMessage
	var shape []float64
	var types []word
	if json.Unmarshal(c.Shapes, &shapes) != nil || json.Unmarshal(c.Types, &types) != nil || len(shapes) == 0 || len(types) == 0 || json.Unmarshal(shapes[0], &shape) != nil {
		return false
	}
	elements := 1.0
	for _, side := range shape {
		elements *= side
	}
	text, _ := json.Marshal(elements)
	c.Elements, c.Type = word(text), types[0]
	return true
}

func (c commArgs) isSized() bool {
	_, _, isKnown := c.op()
	_, hasElements := c.Elements.integer()
	return isKnown && hasElements
}

func (c commArgs) isTransfer() bool {
	kind, _, _ := c.op()
	return kind != gputrace.Collective
}

// collectives lists words in the names of collectives, each before those that it contains.
var collectives = []struct {
	word string
	op   gputrace.Op
}{
	{"allreduce", gputrace.AllReduce}, {"reducescatter", gputrace.ReduceScatter}, {"allgather", gputrace.AllGather}, {"alltoall", gputrace.AllToAll},
	{"broadcast", gputrace.Broadcast}, {"barrier", gputrace.Barrier}, {"reduce", gputrace.Reduce}, {"gather", gputrace.Gather}, {"scatter", gputrace.Scatter},
}

func (c commArgs) op() (_ gputrace.Kind, _ gputrace.Op, isKnown bool) {
	name := strings.ReplaceAll(strings.ToLower(string(c.Collective)), "_", "")
	for _, collective := range collectives {
		if strings.Contains(name, collective.word) {
			return gputrace.Collective, collective.op, true
		}
	}
	if strings.Contains(name, "send") {
		return gputrace.Send, gputrace.Transfer, true
	}
	return gputrace.Receive, gputrace.Transfer, strings.Contains(name, "recv")
}

// elementBytes is by the name of a type, as PyTorch or as C++ spells it.
var elementBytes = map[string]int64{
	"bool": 1, "byte": 1, "char": 1, "signed char": 1, "unsigned char": 1, "half": 2, "bfloat16": 2, "short": 2, "short int": 2, "uint16": 2,
	"float": 4, "int": 4, "uint32": 4, "double": 8, "long": 8, "long int": 8, "uint64": 8, "complexfloat": 8, "complexdouble": 16,
}

func (c commArgs) bytesOfElement() int64 {
	name := strings.TrimPrefix(strings.ToLower(string(c.Type)), "c10::")
	if strings.HasPrefix(name, "float8") || strings.HasPrefix(name, "float4") { // The second comes in pairs.
		return 1
	}
	return elementBytes[name]
}

func (g *groupFinder) describe(a *activity, notes []*note) error {
	n := gputrace.Node{Name: a.name, ID: uint64(a.id)}
	batch := sizedArgs(a, notes)
	if batch == nil {
		return g.rank.At().Errorf("%s is one of NCCL's kernels, but the trace does not give its size, so it cannot be simulated", &n).
			Hint("profile with record_shapes=True and ProfilerActivity.CPU, outside CUDA graphs; PyTorch 2.3 and later give groups too")
	}
	for _, args := range batch {
		elements, _ := args.Elements.integer()
		if n.Kind, n.Op, _ = args.op(); args.bytesOfElement() == 0 && n.Op != gputrace.Barrier {
			return g.rank.At().Errorf("%s has elements of the unknown type %q", &n, args.Type).Hint("replace it in the file by a type of the same size, such as Byte, Half or Float")
		}
		n.Size, n.Seconds = min(max(elements, -1), math.MaxInt64/16)*args.bytesOfElement(), (a.end-a.start)/1e6/float64(len(batch))
		if err := g.findMembers(&n, args); err != nil {
			return err
		}
		a.parts = append(a.parts, n)
	}
	return nil
}
