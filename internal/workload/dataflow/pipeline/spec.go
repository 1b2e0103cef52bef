// Package pipeline describes a real-time application as a graph of stages. It chooses hosts for the stages that name none, and
// derives the tables that move the data.
package pipeline

import (
	"cmp"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/dataflow/tables"
)

type Spec struct {
	workload.Common
	Blocks   int                       `key:"blocks,required,positive" max:"10000000" help:"how many blocks each source emits; of sources that are joined, the slower emit fewer"`
	Deadline sim.Time                  `key:"deadline,positive" help:"the time allowed from a block's scheduled emission until every last stage has finished with it"`
	Stages   []Stage                   `key:"stages,required" help:"the stages; each is a source, or takes its input from others"`
	Mapping  config.Map[[]config.Text] `key:"mapping" help:"the hosts of stages whose own are auto, by the stage's name, as cutthrough map writes them"`

	nodes model.Nodes
	// order lists the stages so that each follows the inputs that give its size.
	order  []*Stage
	tables tables.Spec
}

type Stage struct {
	config.Origin
	Name        string                      `key:"name,required" help:"the stage's name, in results and in --set"`
	Hosts       []config.Text               `key:"hosts,required" help:"the stage's hosts, as names or ranges, or auto to have them chosen; stages may share the hosts that they name"`
	RunsOn      []config.Text               `key:"runs_on" help:"the kinds of node that the stage may use; any by default"`
	Source      *Source                     `key:"source" help:"makes the stage a source of blocks"`
	From        []Input                     `key:"from" help:"the stages whose outputs are this stage's input, each as a name, or as a mapping that has the name under stage"`
	Exchange    string                      `key:"exchange" default:"scatter" oneof:"scatter gather broadcast round-robin corner-turn" help:"how each input is distributed to this stage's hosts"`
	Takes       int                         `key:"takes,positive" default:"1" max:"4096" help:"how many blocks of each input go into one block of this stage"`
	Work        units.Flops                 `key:"work" help:"the flops for each block, which the stage's hosts share"`
	Rate        units.Bandwidth             `key:"rate,positive" help:"input bytes that each of the stage's hosts processes a second; without a rate, the bytes take no time"`
	Rates       config.Map[units.Bandwidth] `key:"rates" help:"the rates of hosts that differ, as in {\"fpga[0-1]\": 200 MB/s}"`
	Split       string                      `key:"split" default:"equal" oneof:"equal by-rate" help:"how a block and its work are divided among the stage's hosts: equally, or in proportion to their rates or, for a stage that has only work, their speeds; by-rate is the default for such a stage if its hosts are auto"`
	Time        sim.Time                    `key:"time" help:"a fixed time that is added to the processing of each block"`
	OutputRatio float64                     `key:"output_ratio,positive" default:"1" max:"1e6" help:"output bytes for each input byte, not counting what a loop feeds back"`
	Queue       *int                        `key:"queue" help:"how many blocks may wait at each host; any more are dropped; unbounded by default"`

	// The stage has repeats blocks in an iteration of the graph, one in every period.
	repeats int
	period  sim.Time
	// fastestSource is the most repeats of any source that reaches it without a delay. Latency is counted from that source.
	fastestSource int
}

// An Input is an edge of the graph.
type Input struct {
	config.Origin
	Stage    config.Text `key:"stage,required" help:"the stage whose output this is"`
	Exchange string      `key:"exchange" oneof:"scatter gather broadcast round-robin corner-turn" help:"how this input is distributed, in place of the stage's exchange"`
	Takes    int         `key:"takes,positive" max:"4096" help:"how many blocks of this input go into one block, in place of the stage's takes"`
	Delay    int         `key:"delay" default:"0" max:"4096" help:"the stage takes the block from so many earlier, and its first blocks wait for nothing here; a cycle needs a delay"`

	from *Stage
	// isFeedback is set if the input closes a loop, and so does not count towards the size of the output.
	isFeedback bool
}

func (in *Input) DecodeNode(n *config.Node, name string) error {
	if n.Kind != config.Mapping {
		return config.Decode(n, name, &in.Stage)
	}
	type plain Input
	return config.Decode(n, "an input", (*plain)(in))
}

type Source struct {
	Every sim.Time    `key:"every,required" help:"the time between blocks"`
	Size  units.Bytes `key:"size,required,positive" help:"the bytes that each of the source's hosts emits for a block"`
	Start sim.Time    `key:"start" default:"0" help:"the time of the first block"`
}

// The exchanges that need more than a share of one array for each receiver.
const (
	broadcast  = "broadcast"
	roundRobin = "round-robin"
	cornerTurn = "corner-turn"
)

func (s *Stage) Validate() error {
	if s.Has("source") == (len(s.From) > 0) {
		return s.At().Errorf(`stage %s needs either "source" or "from"`, s.Name).
			Hint("write from: STAGE, or source: {every: 10 ms, size: 1 MB}")
	}
	for _, key := range []string{"exchange", "takes", "work", "rate", "rates", "split", "time", "output_ratio"} {
		if s.Source != nil && s.Has(key) {
			return s.At(key).Errorf("%s has no effect on the source %s", key, s.Name).Hint("put it on the stage that takes from this one")
		}
	}
	if s.isAuto() && s.Has("rates") {
		return s.At("rates").Errorf("rates names hosts, but those of stage %s are auto", s.Name).Hint("give it work instead, which takes each kind of node its own time")
	}
	// Hosts that are chosen may be of several kinds, and equal shares would waste the faster.
	if s.isAuto() && !s.Has("split") && s.Work != 0 && s.Rate == 0 {
		s.Split = "by-rate"
	}
	for i := range s.From {
		in := &s.From[i]
		in.Exchange, in.Takes = cmp.Or(in.Exchange, s.Exchange), cmp.Or(in.Takes, s.Takes)
		if (in.Exchange == roundRobin) != s.takesTurns() {
			return in.Stage.Pos.Errorf("the hosts of stage %s would take the blocks of one input in turn, but share those of another", s.Name).
				Hint("make the exchange of all its inputs round-robin, or of none")
		}
	}
	return nil
}

func (s *Stage) isAuto() bool { return len(s.Hosts) == 1 && s.Hosts[0].Value == "auto" }

// takesTurns reports whether each block goes to one of the stage's hosts.
func (s *Stage) takesTurns() bool { return len(s.From) > 0 && s.From[0].Exchange == roundRobin }
