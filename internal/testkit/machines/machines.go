// Package machines builds machines for the tests of the packages that use them.
package machines

import (
	"context"
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// A Failer is a *testing.T or a *rapid.T.
type Failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Build reads the keys of a machine, as they would stand inside {...}. The link's bandwidth is 1 GB/s unless given.
func Build(t Failer, keys string) (*model.Machine, *topology.Graph) {
	t.Helper()
	m, g, err := Try(keys)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return m, g
}

func Try(keys string) (*model.Machine, *topology.Graph, error) {
	tree, err := config.Parse([]byte("{cutthrough: 1, machine: {"+keys+"}}"), "test.yaml", "")
	if err != nil {
		return nil, nil, err
	}
	if tree.Get("machine", "link") == nil {
		tree = tree.With(config.NewScalar("1 GB/s", tree.Pos), "machine", "link", "bandwidth")
	}
	m, err := model.Decode(context.Background(), tree, topology.Kinds())
	if err != nil {
		return nil, nil, err
	}
	g, err := topology.Build(&m.Machine, 0)
	return &m.Machine, g, err
}

// Draw returns the keys "topology" and "routing" of a small network of any kind.
func Draw(t *rapid.T) string {
	between := func(low, high int) int { return rapid.IntRange(low, high).Draw(t, "size") }
	oneOf := func(choices string) string { return rapid.SampledFrom(strings.Fields(choices)).Draw(t, "choice") }
	switch kind := oneOf("wired wired mesh torus levels radix star hyperx dragonfly"); kind {
	case "hyperx":
		return fmt.Sprintf("routing: %s, topology: {kind: hyperx, shape: [%d, %d]}", oneOf("dimension-order random"), between(2, 4), between(1, 3))
	case "dragonfly":
		return fmt.Sprintf("topology: {kind: dragonfly, groups: %d, switches_per_group: %d}", between(1, 4), between(2, 3))
	case "wired":
		return fmt.Sprintf("routing: %s, topology: %s", oneOf("minimal random up-down"), Cabling(between, between(1, 7), between(2, 8)))
	case "mesh", "torus":
		return fmt.Sprintf("routing: %s, topology: {kind: %s, shape: [%d, %d], hosts_per_switch: %d}",
			oneOf("dimension-order dimension-order simgrid random"), kind, between(2, 7), between(1, 4), between(1, 2))
	case "levels":
		return fmt.Sprintf("routing: %s, topology: {kind: fat-tree, down: [%d, %d, %d], up: [1, %d, %d], cables: [1, %d, 1]}",
			oneOf("destination-mod-k random simgrid"), between(2, 3), between(1, 3), between(1, 2), between(1, 3), between(1, 2), between(1, 2))
	case "radix":
		return fmt.Sprintf("routing: %s, topology: {kind: fat-tree, hosts: %d, radix: %d, taper: %d}",
			oneOf("destination-mod-k random"), between(2, 40), between(4, 7), between(1, 3))
	}
	return fmt.Sprintf("topology: {kind: star, hosts: %d}", between(2, 9))
}

// Cabling returns a connected wired topology of 16-port switches, with cycles, parallel cables and unused ports.
func Cabling(between func(low, high int) int, switches, hosts int) string {
	const ports = 16
	free := make([][]int, switches)
	for s := range free {
		for port := range ports {
			free[s] = append(free[s], port)
		}
	}
	// take returns a free port of the first switch that has one, counting round from s among the first so many.
	take := func(s, among int) string {
		for ; len(free[s]) == 0; s = (s + 1) % among {
		}
		i := between(0, len(free[s])-1)
		port := free[s][i]
		free[s] = append(free[s][:i], free[s][i+1:]...)
		return fmt.Sprintf("s%d:%d", s, port)
	}
	anyPort := func() string { return take(between(0, switches-1), switches) }
	var cables []string
	for s := 1; s < switches; s++ {
		cables = append(cables, fmt.Sprintf("%q", take(s, switches)+" -- "+take(between(0, s-1), s)))
	}
	for host := range hosts {
		cables = append(cables, fmt.Sprintf(`"n%d -- %s"`, host, anyPort()))
	}
	for range between(0, switches) {
		cables = append(cables, fmt.Sprintf("%q", anyPort()+" -- "+anyPort()))
	}
	return fmt.Sprintf(`{kind: wired, hosts: "n[0-%d]", switches: {"s[0-%d]": %d}, cables: [%s]}`,
		hosts-1, switches-1, ports, strings.Join(cables, ", "))
}

// GPUs returns the key "node" of hosts with so many GPUs, whose buses carry 2 GB/s.
func GPUs(perHost int) string {
	return fmt.Sprintf("node: {speed: 1 Gflop/s, accelerator: {cards: %d, bus: {bandwidth: 2 GB/s}, "+
		"gpu: {multiprocessors: 8, memory_bandwidth: 1 TB/s, peak: {fp64: 1 Tflop/s, fp32: 2 Tflop/s, fp16: 8 Tflop/s, bf16: 8 Tflop/s}}}}", perHost)
}

// DrawScaleUp returns the keys "node" and perhaps "scale_up" of hosts whose GPUs are joined in any way.
func DrawScaleUp(t *rapid.T) string {
	between := func(low, high int) int { return rapid.IntRange(low, high).Draw(t, "size") }
	gpus := between(2, 6)
	keys := GPUs(gpus) + ", scale_up: {link: {bandwidth: 4 GB/s, latency: 30 ns}, "
	switch between(0, 3) {
	case 0:
		return GPUs(gpus)
	case 1:
		return keys + fmt.Sprintf("hosts: %d}", between(1, 3))
	case 2:
		return keys + "direct: true}"
	}
	var pairs []string // A chain keeps the GPUs joined.
	for b := range gpus {
		for a := range b {
			if a == b-1 || between(0, 3) == 0 {
				pairs = append(pairs, fmt.Sprintf("%d-%d: %d", a, b, between(1, 3)))
			}
		}
	}
	return keys + "direct: true, pairs: {" + strings.Join(pairs, ", ") + "}}"
}
