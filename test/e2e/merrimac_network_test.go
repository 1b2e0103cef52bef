package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestMerrimacHasItsRoutersChannelsAndTiers(t *testing.T) {
	for _, c := range []struct {
		nodes                           string
		hosts, routers, channels, tiers int
	}{
		{"auto", 1, 4, 8, 1},
		{"16", 16, 4, 128, 1},
		{"17", 17, 8 + 32, 136 + 64, 2},
		{"512", 512, 128 + 32, 4096 + 1024, 2},
		{"513", 513, 132 + 64 + 512, 4104 + 1056 + 1024, 3},
		{"8192", 8192, 2048 + 512 + 512, 65536 + 16384 + 8192, 3},
		{"16384", 16384, 4096 + 1024 + 512, 131072 + 32768 + 16384, 3},
	} {
		d := cutthrough.Check(e2e.Load(t, []string{"nodes=" + c.nodes}, "merrimac"))
		if d.Hosts != c.hosts || d.Switches != c.routers || d.Cables != c.channels || d.Diameter != 2*c.tiers-1 || !d.DeadlockFree ||
			!slices.Equal(d.Tiers, []float64{20e9, 5e9, 2.5e9}[:c.tiers]) {
			t.Errorf("%s nodes: %+v", c.nodes, d)
		}
	}
}

// shift returns a trace in which each of the first ranks sends 1 GB to the rank so far on.
func shift(ranks, senders, distance int) string {
	var trace strings.Builder
	for rank := range ranks {
		fmt.Fprintf(&trace, "%d init\n", rank)
		if rank < senders {
			fmt.Fprintf(&trace, "%d isend %d 0 1000000000\n", rank, (rank+distance)%ranks)
		}
		if from := (rank + ranks - distance) % ranks; from < senders {
			fmt.Fprintf(&trace, "%d irecv %d 0 1000000000\n", rank, from)
		}
		fmt.Fprintf(&trace, "%d waitall\n", rank)
	}
	return trace.String()
}

func TestMerrimacsFlowsGetTheRatesOfItsTiers(t *testing.T) {
	for _, c := range []struct {
		ranks, senders, distance int
		stripe                   string
		rate                     float64
	}{
		{16, 16, 5, "4KiB", 20e9},
		{512, 512, 19, "4KiB", 5e9},
		{1536, 1536, 515, "4KiB", 2.5e9},
		{1024, 1, 1000, "4KiB", 20e9},
		// One port of each node reaches one plane, and must still spread over all its channels.
		{512, 512, 19, "0", 5e9 / 4},
		{1024, 1024, 512, "0", 2.5e9 / 4},
	} {
		r := e2e.Run(t, []string{"machine.nic.stripe=" + c.stripe}, "merrimac", testkit.Files(t, "trace", shift(c.ranks, c.senders, c.distance)))
		testkit.Near(t, 1e9/r.Seconds, c.rate, 1e-3, "%+v", c)
	}
}

func TestMerrimacsShortMessagesTakeAllItsPorts(t *testing.T) {
	trace := strings.Repeat("0 isend 1 0 8000\n1 irecv 0 0 8000\n", 8) + "0 waitall\n1 waitall\n"
	r := e2e.Run(t, []string{"machine.mpi={}"}, "merrimac", testkit.Files(t, "trace", trace))
	testkit.Near(t, r.Seconds, 8*8000/20e9, 0.03, "eight messages")
}

func TestTreesOfPlanesRefuseWhatTheyCannotDo(t *testing.T) {
	for setting, want := range map[string]string{
		"nodes=16385":                         "at most 16384",
		"machine.topology.rails=2":            "given twice",
		"machine.topology.up=[40,8,16]":       "80 ports",
		"machine.nic.memory=8KiB":             "several planes",
		"machine.routing=up-down":             "does not suit",
		"machine.links={n0: {removed: true}}": "several planes",
	} {
		_, err := e2e.Try(t, []string{setting, "network=packet"}, "merrimac")
		testkit.ErrorHas(t, err, want)
	}
}
