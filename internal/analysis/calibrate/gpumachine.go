package calibrate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/timings"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/simulation/loader"
	"github.com/cutthrough-sim/cutthrough/library"
)

func isGPUCollective(t timings.GPUTiming) bool {
	return t.Call != timings.OneWay && t.Call != timings.Stream
}

// fillInGPUCounts gives every timing between GPUs its ranks, nodes and whole size, and discards those that cannot be fitted.
func (c *calibration) fillInGPUCounts(request Request) {
	isPairsOnly := c.isPairsOnly()
	var hasNCCL [3]bool // It says so for one node, and for more.
	for i := range c.OnGPUs {
		t := &c.OnGPUs[i]
		if isGPUCollective(*t) {
			t.Ranks, t.Nodes = cmp.Or(t.Ranks, countFor(request.Ranks, t.At.File, true)), cmp.Or(t.Nodes, countFor(request.Nodes, t.At.File, true))
		} else {
			t.Ranks, t.Nodes = 2, min(cmp.Or(countFor(request.Nodes, t.At.File, isPairsOnly), 2), 2)
		}
		hasNCCL[min(t.Nodes, 2)] = hasNCCL[min(t.Nodes, 2)] || !t.IsByMPI && t.Ranks > 1
	}
	c.discardOnGPUs(func(t timings.GPUTiming) *diag.Error {
		switch {
		case t.Ranks == 1:
			return t.At.Errorf("a collective of one rank sends nothing").Hint("run it on two GPUs or more")
		case t.IsByMPI && hasNCCL[t.Nodes]:
			return t.At.Errorf("MPI carried these messages between GPUs, and NCCL was timed on the same links").Hint("to fit these instead, give them alone")
		case t.Ranks > mostGPUs || float64(t.Bytes)*float64(t.Ranks) > 1<<60:
			return t.At.Errorf("%s of %s are more than can be fitted", units.Count(t.Ranks, "rank"), units.Bytes(t.Bytes)).Hint("time at most %d GPUs", mostGPUs)
		case t.Call == timings.Stream && t.Bytes < largeMessage:
			return t.At.Errorf("messages under %s that are sent back to back show only the host's cost for each", units.Bytes(largeMessage)).Hint("the larger sizes give the bandwidth")
		case t.IsByMPI:
			c.warnings.Addf("%s: MPI carried these messages between GPUs, and their latency is fitted as that of NCCL's sends, which is usually higher; nccl-tests would tell", t.At.File)
		}
		return checkCounts(t.At, t.Call, t.Ranks, t.Nodes)
	})
	for i := range c.OnGPUs {
		if t := &c.OnGPUs[i]; t.IsPerRank {
			t.Bytes *= int64(t.Ranks)
		}
	}
}

// mostGPUs bounds the machine that is built for each trial.
const mostGPUs = 1 << 15

func (m *measurements) mostGPUNodes() (most int) {
	for _, t := range m.OnGPUs {
		most = max(most, t.Nodes)
	}
	return most
}

// usualCard stands in for a GPU that the timings do not name.
const usualCard = "h100"

var nameWords = regexp.MustCompile(`[a-z0-9]+`)

// chooseCard returns the built-in card with the longest name whose words are all in that of the timed GPUs.
func (c *calibration) chooseCard() (card string) {
	named := c.OnGPUs[max(slices.IndexFunc(c.OnGPUs, func(t timings.GPUTiming) bool { return t.Device != "" }), 0)]
	words := nameWords.FindAllString(strings.ToLower(named.Device), -1)
	for _, name := range library.Names() {
		if len(name) <= len(card) || slices.ContainsFunc(nameWords.FindAllString(name, -1), func(word string) bool { return !slices.Contains(words, word) }) {
			continue
		}
		if tree, err := loader.Merge(c.ctx, []string{name}, nil, new(diag.Warnings)); err == nil && tree.Get("machine", "node", "accelerator", "gpu") != nil {
			card = name
		}
	}
	if card != "" {
		c.noteUndetermined("the GPU's own speeds: they are those of the built-in %s, since the timings name %s", card, diag.Printable(named.Device))
		return card
	}
	c.warnings.Addf("%s: neither the inputs nor the timings name a GPU that is built in, so %s stands for it; before you predict computing, give your card or machine as an input",
		named.At.File, usualCard)
	c.noteUndetermined("the GPU's own speeds: those of the built-in %s are assumed", usualCard)
	return usualCard
}

// assumeGPUs gives a machine that has only a card the GPUs, links and NICs that the timings need.
func (c *calibration) assumeGPUs() error {
	if len(c.OnGPUs) == 0 {
		return nil
	}
	fullest := slices.MaxFunc(c.OnGPUs, func(a, b timings.GPUTiming) int { return perNode(a.Ranks, a.Nodes) - perNode(b.Ranks, b.Nodes) })
	gpus := perNode(fullest.Ranks, fullest.Nodes)
	const cards = "machine.node.accelerator.cards"
	if path := strings.Split(cards, "."); c.given.Get(path...) == nil && hasOneCard(c.base.Get(path...)) && gpus > 1 {
		c.put(cards, "%d", gpus).Comment = "the most that were timed in a node"
	}
	if !c.has("machine.link.bandwidth") {
		c.put("machine.link.bandwidth", "400 Gb/s").Comment = "assumed"
	}
	s, err := c.build("null")
	if err != nil {
		return err
	}
	has := s.Model.Machine.GPUsPerHost()
	if gpus > has {
		return fullest.At.Errorf("this test has %s on a node, but the machine has %d", units.Count(gpus, "GPU"), has).
			Hint("correct --nodes, or add --set %s=%d", cards, gpus)
	}
	if has > 1 && !c.has("machine.scale_up") {
		c.put("machine.scale_up", "{link: {bandwidth: 450 GB/s, latency: 250 ns}}").Comment = "assumed: a switch in each node"
		c.noteUndetermined("whether a switch or direct links join a node's GPUs, and whether that switch joins several nodes: a switch in each node is assumed, which reduces only if an all_reduce in one node shows it")
	}
	if has > 1 && c.base.Get("machine", "topology") == nil && c.given.Get("machine", "topology") == nil {
		c.put("machine.topology.rails", "%d", has)
		c.put("machine.nic.stripe", "0").Comment = "assumed: each rank keeps to one NIC"
		c.noteUndetermined("the number of NICs: each GPU is assumed to have its own; if they share, add --set machine.topology.rails=N")
	}
	return nil
}

// hasOneCard reports whether the count of cards is as a built-in card gives it.
func hasOneCard(cards *config.Node) bool { return cards == nil || cards.Text == "1" }

// noteGPURange is noteRange where only GPUs were timed.
func (c *calibration) noteGPURange() error {
	c.put("machine.calibrated.hosts", "%d", c.mostGPUNodes()).Comment = "how far the timings reach"
	c.noteUndetermined("the topology, and what a larger machine's switches add to the latency or take from the bandwidth")
	return nil
}
