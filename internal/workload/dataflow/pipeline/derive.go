package pipeline

import (
	"maps"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/workload/dataflow/tables"
)

// Each host's buffers are laid end to end from these addresses.
const (
	transmitBase = 0x4000_0000
	receiveBase  = 0x7000_0000
	largestBlock = 1 << 50
)

// A host collects the roles that stages give it.
type host struct {
	name                    config.Text
	members                 []*member
	transmitEnd, receiveEnd int64
}

// A member is one host's part in a stage.
type member struct {
	*tables.Role
	host *host
	// weight sets its share of a block.
	weight float64
	// input and output are its bytes of one block.
	input, output int64
	// indices holds the dest_index that senders use for each of its receive entries.
	indices []*int
}

type placedStage struct {
	*Stage
	members []*member
}

func (s *Spec) derive(f *fabric.Fabric) (config.Map[[]tables.Role], error) {
	hosts, placed := make([]host, f.NICs()), map[*Stage]*placedStage{}
	for _, stage := range s.order {
		p, err := s.place(stage, f, hosts)
		if err != nil {
			return nil, err
		}
		placed[stage] = p
		for _, in := range stage.From {
			if !in.isFeedback {
				p.takeFrom(placed[in.from], in)
			}
		}
		if err := p.sizeOutputs(); err != nil {
			return nil, err
		}
	}
	for stage, in := range s.inputs {
		if in.isFeedback {
			placed[stage].takeFrom(placed[in.from], *in)
		}
	}
	var all config.Map[[]tables.Role]
	for _, h := range hosts {
		if h.members != nil {
			all = append(all, config.Entry[[]tables.Role]{Key: h.name, Value: h.finish()})
		}
	}
	return all, nil
}

// finish returns a host's roles, and numbers its receive table, which holds the entries of one role after another.
func (h *host) finish() (roles []tables.Role) {
	next := 0
	for _, m := range h.members {
		roles = append(roles, *m.Role)
		for _, index := range m.indices {
			*index = next
			next++
		}
	}
	return roles
}

func (s *Spec) place(stage *Stage, f *fabric.Fabric, hosts []host) (*placedStage, error) {
	names, err := model.Expand(s.hostsOf(stage)...)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, stage.At("hosts").Errorf("stage %s has no hosts", stage.Name).Hint("name one, such as %s", f.Name(0))
	}
	placed, byName := &placedStage{Stage: stage}, map[string]*member{}
	for _, name := range names {
		id, err := f.Host(name)
		if err != nil {
			return nil, err
		}
		if byName[name.Value] != nil {
			return nil, name.Pos.Errorf("stage %s has host %s twice", stage.Name, name.Value).Hint("name it once")
		}
		if !s.mayRunOn(stage, f.HostOf(id)) {
			return nil, name.Pos.Errorf("host %s is not of a kind that stage %s runs on", name.Value, stage.Name).Hint("choose another host, or change runs_on")
		}
		m := &member{host: &hosts[id], weight: s.speedOf(f.HostOf(id)), Role: &tables.Role{Origin: stage.Origin, Name: stage.Name, Rate: stage.Rate, Time: stage.Time, Queue: stage.Queue}}
		if source := stage.Source; source != nil {
			m.Source = &tables.Source{Start: source.Start, Every: source.Every, Blocks: s.Blocks / s.mostRepeats() * stage.repeats}
			m.input = int64(source.Size)
		}
		m.host.name = name
		m.host.members = append(m.host.members, m)
		placed.members = append(placed.members, m)
		byName[name.Value] = m
	}
	if err := placed.setRates(byName); err != nil {
		return nil, err
	}
	placed.share()
	return placed, nil
}

// speedOf returns the flops a second that a host achieves, or 0 if it has no speed.
func (s *Spec) speedOf(host int32) float64 {
	return float64(s.nodes.Of(host).Speed) / s.nodes.Slowdown(host)
}

// weightOf returns what a host's share of a stage's blocks is in proportion to.
func (s *Stage) weightOf(rate units.Bandwidth, speed float64) float64 {
	switch {
	case s.Split != "by-rate":
		return 1
	case rate != 0:
		return float64(rate)
	case speed == 0 || speed > model.Unlimited/2: // The run refuses the first, and the second takes no time anyway.
		return 1
	}
	return speed
}

// share divides the stage's work.
func (p *placedStage) share() {
	var total float64
	for _, m := range p.members {
		m.weight = p.weightOf(m.Rate, m.weight)
		total += m.weight
	}
	for _, m := range p.members {
		m.Work = p.Work
		if !p.takesTurns() {
			m.Work = units.Flops(float64(p.Work) * (m.weight / total))
		}
	}
}

func (p *placedStage) setRates(byName map[string]*member) error {
	for _, entry := range p.Rates {
		names, err := model.Expand(entry.Key)
		if err != nil {
			return err
		}
		for _, name := range names {
			if byName[name.Value] == nil {
				return name.Pos.Errorf("%s is not a host of stage %s", name.Value, p.Name).
					Hint("%s", diag.Suggest(name.Value, slices.Sorted(maps.Keys(byName))))
			}
			byName[name.Value].Rate = entry.Value
		}
	}
	for _, m := range p.members {
		if m.Rate == 0 && (p.Has("rates") || p.Split == "by-rate" && p.Work == 0) {
			return p.At("rates").Errorf("host %s of stage %s has no rate", m.host.name.Value, p.Name).Hint("give the stage a rate, or add the host to rates")
		}
	}
	return nil
}

func (p *placedStage) sizeOutputs() error {
	for _, m := range p.members {
		output := math.Ceil(float64(m.input)*p.OutputRatio - 1e-6)
		switch {
		case m.input == 0:
			return p.At("hosts").Errorf("host %s of stage %s gets no byte of a block", m.host.name.Value, p.Name).Hint("use fewer hosts, or larger blocks")
		case output > largestBlock:
			return p.At("output_ratio").Errorf("stage %s puts out over 1 PiB a block", p.Name).Hint("lower its output_ratio")
		}
		m.output = int64(output)
	}
	return nil
}
