package model

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// WordBytes is the size of a stream processor's word.
const WordBytes = 8

// A Stream is a stream processor. Latencies are in cycles, and rates in words a cycle.
type Stream struct {
	config.Origin
	Cycle    sim.Time `key:"cycle,positive" needs:"stream-processor|flops|memory" default:"1 ns" max:"1 s" help:"of its clock"`
	Clusters int      `key:"clusters,positive" needs:"stream-processor|flops" default:"16" max:"65536" help:"they run one VLIW instruction in lockstep, each on its own record"`
	Cluster  Cluster  `key:"cluster"`
	SRF      int      `key:"srf_words,positive" needs:"stream-processor" default:"8192" max:"1073741824" help:"stream registers of a cluster"`
	Issue    int      `key:"issue_cycles" needs:"stream-processor" default:"20" max:"1000000" help:"for the scalar core to start a kernel"`
	Cache    Cache    `key:"cache" needs:"stream-processor"`
	DRAM     DRAM     `key:"dram"`
}

// Peak counts a multiply-add as two flops.
func (s *Stream) Peak() units.FlopRate {
	return units.FlopRate(2 * float64(s.Clusters*s.Cluster.FPUs) / s.Cycle.Seconds())
}

// A Cluster is what a kernel is scheduled for.
type Cluster struct {
	config.Origin
	FPUs       int `key:"fpus,positive" needs:"stream-processor|flops" default:"4" max:"256" help:"each begins one multiply-add, or a simpler operation, in every cycle"`
	Latency    int `key:"latency,positive" needs:"stream-processor" default:"4" max:"256" help:"of an FPU, in cycles"`
	Registers  int `key:"lrf_words,positive" needs:"stream-processor" default:"768" help:"local registers"`
	ReadPorts  int `key:"read_ports,positive" needs:"stream-processor" default:"3" max:"64" help:"words that are read from them in a cycle, for each FPU; it writes one"`
	Iterations int `key:"iterations" needs:"stream-processor" default:"3" max:"16" help:"Newton's steps in a divide or a square root, after a look-up"`
	SRFRate    int `key:"srf_rate,positive" needs:"stream-processor" default:"4" max:"1024" help:"words a cycle to and from its stream registers"`
	SRFLatency int `key:"srf_latency,positive" needs:"stream-processor" default:"3" max:"256" help:"in cycles"`
	SwitchRate int `key:"switch_rate,positive" needs:"stream-processor" default:"1" max:"1024" help:"words a cycle between clusters; each word of a conditional stream takes one in every iteration"`
}

type Cache struct {
	config.Origin
	Words int     `key:"words" default:"131072" max:"67108864" help:"0 for none"`
	Line  int     `key:"line_words,positive" default:"8" max:"4096" help:"what a miss fetches"`
	Ways  int     `key:"ways,positive" default:"4" max:"64" help:"lines in a set, of which the least recently used is replaced"`
	Rate  float64 `key:"rate,positive" default:"8" help:"words a cycle; every transfer passes it"`
}

func (c *Cache) Validate() error {
	if c.Words%(c.Line*c.Ways) != 0 {
		return c.At("words").Errorf("%d words are no whole number of sets", c.Words).Hint("give a multiple of line_words times ways, which is %d", c.Line*c.Ways)
	}
	return nil
}

type DRAM struct {
	Size    units.Bytes `key:"size,positive" needs:"stream-processor|capacity" default:"2 GB" help:"a program's arrays must fit"`
	Rate    float64     `key:"rate,positive" needs:"stream-processor|memory" default:"2" help:"words a cycle"`
	Latency int         `key:"latency" needs:"stream-processor" default:"100" max:"1000000" help:"cycles until a transfer's first word moves"`
}
