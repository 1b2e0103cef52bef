package model

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// Collectives fixes the algorithms of collectives. The MPI library's rules choose for those that it leaves out.
type Collectives struct {
	Barrier       Choice `key:"barrier" needs:"barrier" oneof:"dissemination bruck recursive-doubling linear binomial hierarchical" help:"the algorithm for barrier, or a table of algorithms by size and ranks; by default the MPI library chooses"`
	Bcast         Choice `key:"bcast" needs:"bcast" oneof:"binomial linear ring scatter-allgather hierarchical" help:"the algorithm for bcast, or a table of algorithms; by default the MPI library chooses"`
	Reduce        Choice `key:"reduce" needs:"reduce" oneof:"binomial binary linear sequential rabenseifner hierarchical" help:"the algorithm for reduce, or a table of algorithms; by default the MPI library chooses"`
	Allreduce     Choice `key:"allreduce" needs:"allreduce" oneof:"recursive-doubling ring rabenseifner reduce-bcast binomial linear hierarchical" help:"the algorithm for allreduce, or a table of algorithms; by default the MPI library chooses"`
	ReduceScatter Choice `key:"reduce-scatter" needs:"reduce-scatter" oneof:"pairwise linear ring rabenseifner reduce-scatterv" help:"the algorithm for reduce-scatter, or a table of algorithms; by default the MPI library chooses"`
	Scan          Choice `key:"scan" needs:"scan|exscan" oneof:"recursive-doubling linear direct" help:"the algorithm for scan and exscan, or a table of algorithms"`
	Gather        Choice `key:"gather" needs:"gather" oneof:"binomial linear sequential hierarchical" help:"the algorithm for gather, or a table of algorithms; gatherv is linear"`
	Scatter       Choice `key:"scatter" needs:"scatter" oneof:"binomial linear sequential hierarchical" help:"the algorithm for scatter, or a table of algorithms; scatterv is linear"`
	Allgather     Choice `key:"allgather" needs:"allgather" oneof:"ring pairwise linear bruck dissemination recursive-doubling neighbour-exchange hierarchical" help:"the algorithm for allgather, or a table of algorithms; by default the MPI library chooses"`
	Allgatherv    Choice `key:"allgatherv" needs:"allgatherv" oneof:"ring pairwise linear bruck dissemination recursive-doubling neighbour-exchange hierarchical" help:"the algorithm for allgatherv, or a table of algorithms; by default the one named for allgather, if any"`
	Alltoall      Choice `key:"alltoall" needs:"alltoall" oneof:"pairwise ring pairwise-xor linear batched bruck hierarchical" help:"the algorithm for alltoall, or a table of algorithms; ring is another name for pairwise"`
	Alltoallv     Choice `key:"alltoallv" needs:"alltoallv" oneof:"pairwise ring pairwise-xor linear batched" help:"the algorithm for alltoallv, or a table of algorithms; by default the one named for alltoall, if any, with pairwise in place of bruck and hierarchical"`
}

// Algorithms lists the algorithms that a collective may use.
func Algorithms(collective string) []string {
	for field := range reflect.TypeFor[Collectives]().Fields() {
		if field.Tag.Get("key") == collective {
			return strings.Fields(field.Tag.Get("oneof"))
		}
	}
	return nil
}

// Of returns a collective's choice, or nil.
func (c *Collectives) Of(collective string) *Choice {
	for field, value := range reflect.ValueOf(c).Elem().Fields() {
		if field.Tag.Get("key") == collective {
			return value.Addr().Interface().(*Choice)
		}
	}
	return nil
}

// A Choice is a table whose first row that fits a call names its algorithm. The last row fits every call.
type Choice []Rule

type Rule struct {
	config.Origin
	Algorithm config.Text  `key:"algorithm,required"`
	Size      *units.Bytes `key:"up_to"`
	Ranks     int          `key:"up_to_ranks,positive"`
	// Copies multiplies the bytes of its messages inside a host, Efficiency divides those of the others, and Overhead
	// is added to each of its sends.
	Copies     float64  `key:"copies,positive" default:"1" max:"1000"`
	Efficiency float64  `key:"efficiency,positive" default:"1" max:"1"`
	Overhead   sim.Time `key:"overhead" default:"0" max:"1 h"`
	// Interpolates makes those three hold at Size, and change gradually from the row before.
	Interpolates bool `key:"interpolate" default:"false"`
}

func (c *Choice) DecodeNode(n *config.Node, collective string) error {
	var rules []Rule
	if n.Kind == config.Scalar {
		rules = []Rule{{Algorithm: config.Text{Value: n.Text, Pos: n.Pos}, Copies: 1, Efficiency: 1}}
	} else if err := config.Decode(n, "a row for "+collective, &rules); err != nil {
		return err
	}
	for i, rule := range rules {
		if name, known := rule.Algorithm, Algorithms(collective); !slices.Contains(known, name.Value) {
			return name.Pos.Errorf("unknown %s %q", collective, name.Value).Hint("%s", diag.Suggest(name.Value, known))
		}
		if rule.Interpolates && (i == 0 || !rule.continues(rules[i-1])) {
			return rule.At("interpolate").Errorf("interpolate needs an earlier row, and this row has none to interpolate from").
				Hint("give it an up_to, and put it after a row with a smaller up_to and the same algorithm and up_to_ranks")
		}
		if rule.fitsAll() && i < len(rules)-1 {
			return rule.At().Errorf("this row fits every call, so those after it are never used").Hint("give it up_to or up_to_ranks, or put it last")
		}
	}
	if len(rules) == 0 || !rules[len(rules)-1].fitsAll() {
		return n.Pos.Errorf("the table for %s leaves some calls without an algorithm", collective).
			Hint("end it with a row such as {algorithm: %s}", Algorithms(collective)[0])
	}
	*c = rules
	return nil
}

func (r Rule) fitsAll() bool { return r.Size == nil && r.Ranks == 0 }

func (r Rule) continues(before Rule) bool {
	return r.Size != nil && before.Size != nil && *before.Size < *r.Size && before.Ranks == r.Ranks && before.Algorithm.Value == r.Algorithm.Value
}

// HasCosts reports whether a row changes what its algorithm's messages cost.
func (r Rule) HasCosts() bool { return r.Copies != 1 || r.Efficiency != 1 || r.Overhead != 0 }

// Rule returns the row for a call, or nil if there is no choice.
func (c Choice) Rule(bytes int64, ranks int) *Rule {
	if i := c.index(bytes, ranks); i >= 0 {
		return &c[i]
	}
	return nil
}

func (c Choice) index(bytes int64, ranks int) int {
	for i := range c {
		if r := &c[i]; (r.Size == nil || bytes <= int64(*r.Size)) && ranks <= cmp.Or(r.Ranks, ranks) {
			return i
		}
	}
	return -1
}

// Costs returns the row for a call, with the costs that hold at the call's size. A row that interpolates makes the
// overhead and the bytes that are moved, and so the time, linear in the size.
func (c Choice) Costs(bytes int64, ranks int) *Rule {
	i := c.index(bytes, ranks)
	if !c[i].Interpolates {
		return &c[i]
	}
	from, to := c[i-1], c[i]
	size, low, high := float64(bytes), float64(*from.Size), float64(*to.Size)
	between := func(atLow, atHigh float64) float64 { return atLow + (atHigh-atLow)*(size-low)/(high-low) }
	to.Copies = between(from.Copies*low, to.Copies*high) / size
	to.Efficiency = size / between(low/from.Efficiency, high/to.Efficiency)
	to.Overhead = sim.Time(between(float64(from.Overhead), float64(to.Overhead)))
	return &to
}

func (c Choice) String() string {
	var rows []string
	for _, r := range c {
		row := r.Algorithm.Value
		if r.Size != nil {
			row += " up to " + r.Size.String()
		}
		if r.Ranks != 0 {
			row += fmt.Sprintf(" on up to %d ranks", r.Ranks)
		}
		if len(rows) > 0 && strings.HasPrefix(rows[len(rows)-1], r.Algorithm.Value+" up to") && r.Ranks == 0 {
			rows = rows[:len(rows)-1]
		}
		rows = append(rows, row)
	}
	return strings.Join(rows, " then ")
}
