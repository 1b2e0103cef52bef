package cabling_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
)

// ofHosts returns a graph in which 1 MB takes 80 us on a cable, and whose nodes are hosts unless they say otherwise.
func ofHosts(t *testing.T, statements string) string {
	return file(t, `graph { node [kind=host]; edge [bandwidth="100 Gb/s", latency="1 us"]; `+statements+" }")
}

func TestHostsForward(t *testing.T) {
	const chain, ring, mixed = "a -- b -- c -- d", "a -- b -- c -- d -- a", "s [kind=switch]; a -- b; b, c, d -- s"
	for _, c := range []struct {
		statements   string
		set          []string
		pairs        [][2]int
		microseconds float64
	}{
		{chain, nil, [][2]int{{0, 3}}, 80 + 3},
		{chain, []string{"machine.switch.latency=2us"}, [][2]int{{0, 3}}, 80 + 3 + 2*2},
		{chain, []string{`machine.links={"b:1": {bandwidth: 50 Gb/s}}`}, [][2]int{{0, 3}}, 160 + 3},
		{chain, []string{`machine.links={"b:1": {bandwidth: 50 Gb/s}}`}, [][2]int{{1, 0}}, 80 + 1},
		{`a -- b; b -- c [bandwidth="400 Gb/s"]`, nil, [][2]int{{1, 2}}, 20 + 1},
		{ring, nil, [][2]int{{0, 1}, {0, 3}, {1, 0}, {3, 0}}, 80 + 1},
		{ring, nil, [][2]int{{0, 2}}, 40 + 2},
		{ring, []string{"machine.nic.stripe=0"}, [][2]int{{0, 2}}, 80 + 2},
		{ring, []string{"machine.links={a: {removed: true}}"}, [][2]int{{0, 1}}, 80 + 3},
		{"a -- b; a -- b", nil, [][2]int{{0, 1}}, 40 + 1},
		{mixed, nil, [][2]int{{0, 3}}, 80 + 3},
		{mixed, nil, [][2]int{{1, 0}, {1, 2}}, 80 + 2},
		{`edge [bandwidth=""]; ` + ring, []string{speed, "machine.host_link.bandwidth=200Gb/s"}, [][2]int{{0, 1}}, 40 + 1},
	} {
		checkTime(t, ofHosts(t, c.statements), c.set, c.pairs, c.microseconds, 0.02)
	}
}

func TestForwardedTrafficSharesACable(t *testing.T) {
	checkTime(t, ofHosts(t, "a -- b -- c -- d"), nil, [][2]int{{0, 2}, {1, 3}}, 160+2, 0.01)
}

func TestARingOfHostsCannotDeadlock(t *testing.T) {
	ring := "n8"
	for i := range 9 {
		ring += fmt.Sprint(" -- n", i)
	}
	path := ofHosts(t, ring)
	if d := cutthrough.Check(load(t, nil, path)); !d.DeadlockFree {
		t.Errorf("got the cycle %v", d.Cycle)
	}
	if result := run(t, []string{"workload={kind: collective, op: alltoall, size: 100 kB}"}, path); result.Messages != 9*8 {
		t.Errorf("got %d messages", result.Messages)
	}
}

func TestHostsThatForwardReadBackFromDOT(t *testing.T) {
	written := func(path string) string {
		var text strings.Builder
		if err := build(t, path).Fabric.WriteDOT(&text); err != nil {
			t.Fatal(err)
		}
		return text.String()
	}
	first := written(ofHosts(t, `s [kind=switch]; a:2 -- b:5 [bandwidth="7 GB/s"]; a, b, c -- s`))
	const direct = `"a" -- "b" [taillabel=2, headlabel=5, bandwidth="7 GB/s", latency="1 us"]`
	if second := written(file(t, first)); second != first || strings.Count(first, " -- ") != 4 || !strings.Contains(first, direct) {
		t.Errorf("got\n%s\nand then\n%s", first, second)
	}
}
