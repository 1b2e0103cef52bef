package endpoint_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

func TestAGPUFillsAllItsDirectLinksAtOnce(t *testing.T) {
	const bytes = 8000
	f := newFabric(t, machines.GPUs(4)+`, topology: {kind: star, hosts: 1}, nic: {mtu: 100 B, startup: 1 us},
		scale_up: {direct: true, link: {bandwidth: 1 GB/s, latency: 10 ns}}`)
	var sends []send
	for _, from := range f.GPUs {
		for _, to := range f.GPUs {
			if from != to {
				sends = append(sends, send{src: from.End, dst: to.End, bytes: bytes})
			}
		}
	}
	for name, newLevel := range levels {
		got, _ := carry(t, f, newLevel, sends)
		last := slices.MaxFunc(got, func(a, b times) int { return int(a.arrived - b.arrived) })
		testkit.Near(t, last.arrived.Seconds(), bytes/1e9, 0.05, "the %s level's all-to-all", name)
	}
}

func TestMessagesInDomainsArriveAtEveryLevel(t *testing.T) {
	testkit.Property(t, 60, func(t *rapid.T) {
		f := newFabric(t, fmt.Sprintf("%s, %s, nic: {mtu: %d B}, switch: {latency: 5 ns}", machines.Draw(t), machines.DrawScaleUp(t), between(t, 20, 200)))
		domain := slices.DeleteFunc(slices.Clone(f.GPUs), func(gpu topology.GPU) bool { return gpu.Domain != f.Domains()-1 })
		sends := randomSends(uint64(between(t, 0, 1e6)), int32(len(domain)), 60, 100*sim.Nanosecond, 1, 400)
		for i := range sends {
			sends[i].src, sends[i].dst = domain[sends[i].src].End, domain[sends[i].dst].End
		}
		for name, newLevel := range levels {
			got, deadlock := carry(t, f, newLevel, sends)
			if deadlock != nil || slices.ContainsFunc(got, func(m times) bool { return m.arrived < 0 }) {
				t.Fatalf("%s level: %v, with the times %v", name, deadlock, got)
			}
			checkNoHostBeatsItsLink(t, f, sends, got)
		}
	})
}
