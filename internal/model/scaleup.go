package model

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// ScaleUp is the network between GPUs, such as NVLink. The GPUs that it joins are a domain.
type ScaleUp struct {
	config.Origin
	Hosts   int             `key:"hosts,positive" default:"1" max:"4096" help:"the number of consecutive hosts whose GPUs share one switch, such as 18 in a rack of 72 GPUs"`
	Link    Link            `key:"link,required" help:"a GPU's whole link to the switch, or one direct link, as in {bandwidth: 450 GB/s, latency: 200 ns}"`
	Direct  bool            `key:"direct" default:"false" help:"whether the GPUs of a host are linked to each other, with no switch; a GPU then forwards for those that have no link"`
	Pairs   config.Map[int] `key:"pairs" help:"with direct, the number of links between each pair of GPUs that has any, as in {0-1: 4, 0-2: 1}; by default every pair has one"`
	Reduces bool            `key:"reduces" default:"false" help:"whether the switch can reduce and multicast, as NCCL's NVLS algorithms need"`
	Switch  SwitchChange    `key:"switch" help:"the power and the price of one domain's switch, with all its chips"`
}

const (
	// mostLinkedGPUs bounds a host with direct links, whose routes are tabled pair by pair.
	mostLinkedGPUs    = 64
	mostParallelLinks = 64
)

func (s *ScaleUp) IsSwitched() bool { return !s.Direct }

func (s *ScaleUp) Validate() error {
	s.Link.noteKeysOf(s.Link.Origin)
	s.Switch.noteKeysOf(s.Switch.Origin)
	switch {
	case s.Link.Bandwidth == 0:
		return s.At("link").Errorf(`the scale-up link needs "bandwidth"`).Hint("add it, as in link: {bandwidth: 450 GB/s}")
	case s.Link.Removed:
		return s.At("link", "removed").Errorf("every scale-up link is removed").Hint("use --set machine.scale_up=null, and GPUs talk over their buses")
	case !s.Direct && s.Pairs != nil:
		return s.At("pairs").Errorf("pairs lists direct links, but the GPUs are on a switch").Hint("add direct: true, or leave pairs out")
	case s.Direct && s.Hosts > 1:
		return s.At("hosts").Errorf("direct links join only the GPUs of one host").Hint("leave hosts out, or use a switch with direct: false")
	case s.Direct && s.Reduces:
		return s.At("reduces").Errorf("direct links have no switch that could reduce").Hint("set reduces: false")
	}
	return nil
}

// DirectLinks returns the number of links between each two of a host's GPUs.
func (s *ScaleUp) DirectLinks(gpus int) ([][]int, error) {
	if gpus > mostLinkedGPUs {
		return nil, s.At("direct").Errorf("direct links join at most %d GPUs, not %d", mostLinkedGPUs, gpus).Hint("use a switch, with direct: false")
	}
	links := make([][]int, gpus)
	for gpu := range links {
		if links[gpu] = make([]int, gpus); s.Pairs == nil {
			links[gpu] = slices.Repeat([]int{1}, gpus)
			links[gpu][gpu] = 0
		}
	}
	for _, pair := range s.Pairs {
		left, right, _ := strings.Cut(pair.Key.Value, "-")
		a, isLeftValid := indexBelow(left, gpus)
		b, isRightValid := indexBelow(right, gpus)
		switch {
		case !isLeftValid || !isRightValid || a == b:
			return nil, pair.Key.Pos.Errorf("%q is not a pair of a host's %s", pair.Key.Value, units.Count(gpus, "GPU")).
				Hint("write two different numbers below %d, as in 0-1", gpus)
		case pair.Value < 1 || pair.Value > mostParallelLinks:
			return nil, pair.Key.Pos.Errorf("the pair %s has %d links", pair.Key.Value, pair.Value).
				Hint("give from 1 to %d, or leave the pair out", mostParallelLinks)
		case links[a][b] != 0:
			return nil, pair.Key.Pos.Errorf("the pair %s is listed twice", pair.Key.Value).Hint("list it once; a link carries both directions")
		}
		links[a][b], links[b][a] = pair.Value, pair.Value
	}
	return links, nil
}

func indexBelow(text string, end int) (int, bool) {
	index, err := strconv.Atoi(text)
	return index, err == nil && index >= 0 && index < end
}

// GPUsPerHost is 0 if the hosts have no cards, or cards of another kind.
func (m *Machine) GPUsPerHost() int {
	if a := m.Node.Accelerator; a != nil && a.GPU != nil {
		return a.Cards
	}
	return 0
}

// GPUInfix joins a host's name and the index of one of its GPUs, as in n3/gpu5.
const GPUInfix = "/gpu"

// A GPUChange is what differs on some GPUs.
type GPUChange struct {
	Slowdown float64 `key:"slowdown,required,positive" max:"1e6" help:"the factor by which every kernel takes longer on these GPUs"`
}

// gpuPlace is a host, and the index of a GPU in it.
type gpuPlace struct{ host, index int32 }

// resolveGPUs returns the slowdowns that machine.gpus gives.
func (m *Machine) resolveGPUs(find func(...config.Text) ([]int32, error)) (map[gpuPlace]float64, error) {
	slowdowns := map[gpuPlace]float64{}
	for _, entry := range m.GPUs {
		if m.GPUsPerHost() == 0 {
			return nil, entry.Key.Pos.Errorf("machine.gpus names %s, but the hosts have no GPUs", entry.Key.Value).
				Hint("add a card such as h100 to the model, or slow a host with machine.nodes")
		}
		names, err := Expand(entry.Key)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			cut := strings.LastIndex(name.Value, GPUInfix)
			if cut < 0 {
				return nil, name.Pos.Errorf("%q is not the name of a GPU", name.Value).Hint("write a host and an index, as in n0/gpu0 or n[0-3]/gpu[0-1]")
			}
			hosts, err := find(config.Text{Value: name.Value[:cut], Pos: name.Pos})
			if err != nil {
				return nil, err
			}
			index, isValid := indexBelow(name.Value[cut+len(GPUInfix):], m.GPUsPerHost())
			if !isValid {
				return nil, name.Pos.Errorf("there is no GPU %q", name.Value).Hint("a host's GPUs are gpu0 to gpu%d", m.GPUsPerHost()-1)
			}
			slowdowns[gpuPlace{hosts[0], int32(index)}] = entry.Value.Slowdown
		}
	}
	return slowdowns, nil
}

// OwnGPUSlowdown returns the factor that machine.gpus gives one of a host's GPUs, or 1.
func (n Nodes) OwnGPUSlowdown(host, index int32) float64 {
	if own, ok := n.slowGPUs[gpuPlace{host, index}]; ok {
		return own
	}
	return 1
}

// GPUSlowdown returns the factor by which kernels take longer on one of a host's GPUs: its own, times the host's.
func (n Nodes) GPUSlowdown(host, index int32) float64 {
	return n.OwnGPUSlowdown(host, index) * n.Slowdown(host)
}
