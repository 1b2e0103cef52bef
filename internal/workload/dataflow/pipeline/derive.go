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
	name  config.Text
	roles []*tables.Role
	// slots counts the entries of its receive table.
	slots                   int
	transmitEnd, receiveEnd int64
}

// A member is one host's part in a stage.
type member struct {
	*tables.Role
	host *host
	// input and output are its bytes of one block, and address is where its output lies for the latest
	// stage that takes it.
	input, output, address int64
}

type placedStage struct {
	*Stage
	members []*member
}

func (s *Spec) derive(f *fabric.Fabric) (config.Map[[]tables.Role], error) {
	hosts, placed := make([]host, f.Ends), map[string]*placedStage{}
	for i := range s.Stages {
		stage, err := s.place(&s.Stages[i], f, hosts)
		if err != nil {
			return nil, err
		}
		placed[stage.Name] = stage
		if stage.Source == nil {
			stage.takeFrom(placed[stage.From.Value])
		}
		if err := stage.sizeOutputs(); err != nil {
			return nil, err
		}
	}
	var all config.Map[[]tables.Role]
	for _, h := range hosts {
		var roles []tables.Role
		for _, role := range h.roles {
			roles = append(roles, *role)
		}
		if roles != nil {
			all = append(all, config.Entry[[]tables.Role]{Key: h.name, Value: roles})
		}
	}
	return all, nil
}

func (s *Spec) place(stage *Stage, f *fabric.Fabric, hosts []host) (*placedStage, error) {
	names, err := model.Expand(stage.Hosts...)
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
		m := &member{host: &hosts[id], Role: &tables.Role{Origin: stage.Origin, Name: stage.Name, Rate: stage.Rate, Time: stage.Time, Queue: stage.Queue}}
		if source := stage.Source; source != nil {
			m.Source = &tables.Source{Start: source.Start, Every: source.Every, Blocks: s.Blocks}
			m.input = int64(source.Size)
		}
		m.host.name = name
		m.host.roles = append(m.host.roles, m.Role)
		placed.members = append(placed.members, m)
		byName[name.Value] = m
	}
	return placed, placed.setRates(byName)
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
		if m.Rate == 0 && (p.Has("rates") || p.Split == "by-rate") {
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

// takeFrom fills in the tables between two stages.
func (p *placedStage) takeFrom(before *placedStage) {
	for _, m := range before.members {
		m.address = transmitBase + m.host.transmitEnd
		m.host.transmitEnd += m.output
	}
	if before.Exchange != "round-robin" {
		p.exchange(before.members)
		return
	}
	// Each host of the earlier stage has whole blocks, so each has an exchange of its own.
	for i := range before.members {
		for _, m := range p.members {
			m.input = 0
		}
		p.exchange(before.members[i : i+1])
	}
}

// exchange moves one block, which the senders hold between them, to the stage's hosts.
func (p *placedStage) exchange(senders []*member) {
	var total, before int64
	for _, from := range senders {
		total += from.output
	}
	receivers := len(p.members)
	for i, from := range senders {
		bounds, first := p.bounds(total), 0
		if p.Exchange == "corner-turn" || p.Exchange == "broadcast" {
			// Each sender begins with another receiver, so that they do not all queue for the first.
			bounds, first = p.bounds(from.output), i
		}
		for k := range receivers {
			j := (first + k) % receivers
			entry, start, end := tables.Entry{Origin: p.Origin, Turns: 1}, int64(0), from.output
			switch p.Exchange {
			case "round-robin":
				entry.Turn, entry.Turns = j, receivers
			case "corner-turn":
				start, end = bounds[j], bounds[j+1]
			case "scatter", "gather":
				start, end = max(start, bounds[j]-before), min(end, bounds[j+1]-before)
			}
			if start < end {
				from.connect(p.members[j], entry, start, end)
			}
		}
		before += from.output
	}
}

// bounds returns where each host's share of some bytes begins, and then where the last ends.
func (p *placedStage) bounds(bytes int64) []int64 {
	weights := []float64{0}
	for i, m := range p.members {
		weight := 1.0
		if p.Split == "by-rate" {
			weight = float64(m.Rate)
		}
		weights = append(weights, weights[i]+weight)
	}
	bounds := make([]int64, len(weights))
	for i, weight := range weights {
		bounds[i] = int64(math.Round(float64(bytes) * (weight / weights[len(weights)-1])))
	}
	return bounds
}

// connect adds the entries that move the bytes from start to end of m's output.
func (m *member) connect(to *member, entry tables.Entry, start, end int64) {
	size := end - start
	entry.Address, entry.Size, entry.To, entry.DestIndex = new(m.address+start), units.Bytes(size), to.host.name, new(to.host.slots)
	m.Transmit = append(m.Transmit, entry)
	to.Receive = append(to.Receive, tables.Slot{Origin: entry.Origin, Address: new(receiveBase + to.host.receiveEnd), Size: entry.Size})
	to.host.slots++
	to.host.receiveEnd += size
	to.input += size
}
