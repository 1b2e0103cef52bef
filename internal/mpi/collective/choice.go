package collective

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// A Chooser finds each call's algorithm: in the model's table if it has one, and otherwise by the library's rules.
type Chooser struct {
	rules   *model.MPI
	library library
	tables  [Alltoallv + 1]model.Choice
	used    *usage.Set
}

// NewChooser marks in a set the tables that calls follow.
func NewChooser(rules *model.MPI, used *usage.Set) *Chooser {
	c := &rules.Collectives
	return &Chooser{rules: rules, library: libraries[rules.Library], used: used, tables: [...]model.Choice{
		Barrier: c.Barrier, Bcast: c.Bcast, Reduce: c.Reduce, Allreduce: c.Allreduce, ReduceScatter: c.ReduceScatter, Scan: c.Scan, Exscan: c.Scan,
		Gather: c.Gather, Scatter: c.Scatter, Allgather: c.Allgather, Allgatherv: c.Allgatherv, Alltoall: c.Alltoall, Alltoallv: c.Alltoallv,
	}}
}

func (c *Chooser) algorithm(op Op, size int64, ranks int) string {
	listed := op
	switch {
	case op == Allgatherv && c.tables[op] == nil:
		listed = Allgather
	case op == Alltoallv && c.tables[op] == nil:
		listed = Alltoall
	}
	if rule := c.tables[listed].Rule(size, ranks); rule != nil {
		c.used.Mark(usage.Collective + usage.Mechanism(listed))
		return rule.Algorithm.Value
	}
	c.used.Mark(usage.LibraryChoice)
	return c.library(op, size, ranks)
}

// Costs returns those of the row of a call's table, or nil if it has none of its own.
func (c *Chooser) Costs(call Call, ranks int) *model.Rule {
	table := c.tables[call.Op]
	if table == nil {
		return nil
	}
	if call.Parts != nil {
		call.Bytes = partsOf(call, ranks).meanPart()
	}
	if rule := table.Costs(call.Bytes, ranks); rule.HasCosts() {
		return rule
	}
	return nil
}

// HoldsArithmetic reports whether a collective's table was fitted to timings, which include its reductions.
func (c *Chooser) HoldsArithmetic(op Op) bool {
	return c.rules.IsCalibrated && slices.ContainsFunc(c.tables[op], model.Rule.HasCosts)
}
