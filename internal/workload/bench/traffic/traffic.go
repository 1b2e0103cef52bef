// Package traffic offers a network a steady load of synthetic messages, and measures latency and throughput.
package traffic

import (
	"context"
	"fmt"
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type Spec struct {
	workload.Common
	Pattern      string      `key:"pattern" default:"uniform" oneof:"uniform transpose bit-complement neighbour hotspot permutation next-group" help:"which host sends to which"`
	Size         units.Bytes `key:"size,required,positive" help:"the size of each message"`
	Load         float64     `key:"load,required,positive" scales:"1/link-speed" max:"1" help:"the share of its link's bandwidth that each host offers, such as 0.2"`
	Warmup       sim.Time    `key:"warmup" default:"0" help:"how long traffic runs before it is measured"`
	Measure      sim.Time    `key:"measure,required,positive" help:"how long traffic is measured; no message is created afterwards"`
	IncludeSelf  bool        `key:"include_self" default:"false" help:"a host may send to itself, through its switch"`
	Hotspot      config.Text `key:"hotspot" help:"the host at which the hotspot pattern aims; by default the first"`
	HotspotShare float64     `key:"hotspot_share" default:"0.5" max:"1" help:"the share of messages that go to the hotspot; the rest go to random hosts"`

	fabric  *fabric.Fabric
	hotspot int32
}

func (s *Spec) Prepare(context.Context, *model.Machine, *diag.Warnings) (workload.Demand, error) {
	return workload.Demand{}, nil
}

func (s *Spec) Bind(f *fabric.Fabric, warnings *diag.Warnings) (err error) {
	s.fabric = f
	if err := f.NeedEveryEnd("traffic", s.At()); err != nil {
		return err
	}
	switch side := s.side(); {
	case f.NICs() == 1 && !s.IncludeSelf:
		return s.At().Errorf("the workload is empty: the only host has no other to send to").Hint("add hosts, or set include_self: true")
	case f.ScaleOut().Switches() == 0 && s.IncludeSelf:
		return s.At("include_self").Errorf("a host cannot reach itself without a switch").Hint("set include_self: false")
	case s.Pattern == "transpose" && side*side != f.NICs():
		return s.At("pattern").Errorf("transpose needs a square number of hosts, not %d", f.NICs()).
			Hint("use %d or %d hosts, or the pattern permutation", side*side, (side+1)*(side+1))
	}
	if d := f.ScaleOut().Dragonfly; s.Pattern == "next-group" && (d == nil || d.Groups == 1) {
		return s.At("pattern").Errorf("next-group is for a dragonfly of several groups").Hint("try the pattern permutation")
	}
	for _, key := range []string{"hotspot", "hotspot_share"} {
		if s.Has(key) && s.Pattern != "hotspot" {
			warnings.Ignore(s.At(key), key, "the pattern is "+s.Pattern)
		}
	}
	if s.Has("hotspot") {
		s.hotspot, err = f.Host(s.Hotspot)
	}
	return err
}

func (s *Spec) side() int32 { return int32(math.Sqrt(float64(s.fabric.NICs()))) }

func (s *Spec) Describe() string {
	return fmt.Sprintf("%s traffic of %s messages at load %s, for %s", s.Pattern, s.Size, units.FormatNumber(s.Load), s.Warmup+s.Measure)
}

// anyHost is the partner of a host that draws a destination for each message.
const anyHost = -1

// partners returns each host's fixed destination, or anyHost.
func (s *Spec) partners(random sim.Random) []int32 {
	hosts, side := s.fabric.NICs(), s.side()
	partners := make([]int32, hosts)
	for host := range hosts {
		switch s.Pattern {
		case "transpose":
			partners[host] = host%side*side + host/side
		case "bit-complement":
			partners[host] = hosts - 1 - host
		case "neighbour":
			partners[host] = (host + 1) % hosts
		case "permutation":
			// Swapping only with earlier hosts gives one cycle, in which no host has itself.
			other := int32(0)
			if s.IncludeSelf {
				other = int32(random.Below(int(host) + 1))
			} else if host > 0 {
				other = int32(random.Below(int(host)))
			}
			partners[host], partners[other] = partners[other], host
		default:
			partners[host] = anyHost
		}
	}
	return partners
}

func (s *Spec) draw(src int32, random *sim.Random) int32 {
	if s.Pattern == "hotspot" && random.Fraction() <= s.HotspotShare && (src != s.hotspot || s.IncludeSelf) {
		return s.hotspot
	}
	if d := s.fabric.ScaleOut().Dragonfly; s.Pattern == "next-group" {
		size := d.PerGroup * d.HostsPerSwitch
		first := (src/size + 1) * size
		if first >= s.fabric.NICs() {
			first = 0
		}
		return first + int32(random.Below(int(min(size, s.fabric.NICs()-first))))
	}
	if s.IncludeSelf {
		return int32(random.Below(int(s.fabric.NICs())))
	}
	dst := int32(random.Below(int(s.fabric.NICs()) - 1))
	if dst >= src {
		dst++
	}
	return dst
}

func (*Spec) MetricNames() []string {
	return []string{"offered_load", "accepted_load", "least_accepted_load", "mean_latency_s", "p99_latency_s"}
}

func (*Spec) Objective() string { return "mean_latency_s" }
