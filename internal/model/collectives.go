package model

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

// Collectives chooses the algorithm of each collective.
type Collectives struct {
	Barrier       Choice `key:"barrier" default:"dissemination" oneof:"dissemination bruck recursive-doubling linear binomial hierarchical" help:"the algorithm, or a table of them"`
	Bcast         Choice `key:"bcast" default:"binomial" oneof:"binomial linear ring hierarchical" help:"as for barrier"`
	Reduce        Choice `key:"reduce" default:"binomial" oneof:"binomial linear rabenseifner hierarchical" help:"as for barrier"`
	Allreduce     Choice `key:"allreduce" default:"recursive-doubling" oneof:"recursive-doubling ring rabenseifner reduce-bcast binomial linear hierarchical" help:"as for barrier"`
	ReduceScatter Choice `key:"reduce-scatter" default:"pairwise" oneof:"pairwise linear ring rabenseifner reduce-scatterv" help:"as for barrier"`
	Scan          Choice `key:"scan" default:"recursive-doubling" oneof:"recursive-doubling linear" help:"for exscan too"`
	Gather        Choice `key:"gather" default:"binomial" oneof:"binomial linear hierarchical" help:"gatherv is linear"`
	Scatter       Choice `key:"scatter" default:"binomial" oneof:"binomial linear hierarchical" help:"scatterv is linear"`
	Allgather     Choice `key:"allgather" default:"ring" oneof:"ring pairwise linear bruck dissemination recursive-doubling hierarchical" help:"as for barrier"`
	Allgatherv    Choice `key:"allgatherv" oneof:"ring pairwise linear bruck dissemination recursive-doubling hierarchical" help:"by default allgather's"`
	Alltoall      Choice `key:"alltoall" default:"pairwise" oneof:"pairwise ring linear bruck hierarchical" help:"ring is another name for pairwise"`
	Alltoallv     Choice `key:"alltoallv" oneof:"pairwise ring linear" help:"by default alltoall's if that is linear, else pairwise"`
}

// Algorithms lists those that a collective may use.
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
	document.Origin
	Algorithm document.Text `key:"algorithm,required"`
	Size      *units.Bytes  `key:"up_to"`
	Ranks     int           `key:"up_to_ranks,positive"`
	// Copies multiplies the bytes of its messages inside a host, Efficiency divides those of the others, and Overhead
	// is added to each of its sends.
	Copies     float64  `key:"copies,positive" default:"1" max:"1000"`
	Efficiency float64  `key:"efficiency,positive" default:"1" max:"1"`
	Overhead   sim.Time `key:"overhead" default:"0" max:"1 h"`
}

func (c *Choice) DecodeNode(n *document.Node, collective string) error {
	var rules []Rule
	if n.Kind == document.Scalar {
		rules = []Rule{{Algorithm: document.Text{Value: n.Text, Pos: n.Pos}, Copies: 1, Efficiency: 1}}
	} else if err := document.Decode(n, "a row for "+collective, &rules); err != nil {
		return err
	}
	for i, rule := range rules {
		if name, known := rule.Algorithm, Algorithms(collective); !slices.Contains(known, name.Value) {
			return name.Pos.Errorf("unknown %s %q", collective, name.Value).Hint("%s", diag.Suggest(name.Value, known))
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

// For returns the algorithm for a call, or "" if there is no choice.
func (c Choice) For(bytes int64, ranks int) string {
	if r := c.Rule(bytes, ranks); r != nil {
		return r.Algorithm.Value
	}
	return ""
}

func (c Choice) Rule(bytes int64, ranks int) *Rule {
	for i := range c {
		if r := &c[i]; (r.Size == nil || bytes <= int64(*r.Size)) && ranks <= cmp.Or(r.Ranks, ranks) {
			return r
		}
	}
	return nil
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
