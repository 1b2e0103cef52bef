package sweep

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/search"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/space"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/worker"
)

// A Ranking names the best design. The page starts from the same goal, and ranks by the same rule.
type Ranking struct {
	Goal search.Goal
	// Best is nil if no design has a result, or if a search found none within its limits.
	Best *Design
	// Designs counts those with a result, and Ties those that equal the best. A search leaves both at 0.
	Designs, Ties int
	workComparison
}

// A Design is the points that differ only in their seed.
type Design struct {
	// Row is its first point that is ok.
	Row int
	// Value is the mean of the goal over its Runs that are ok.
	Value float64
	Runs  int

	hasFailures bool
	price       float64
}

// A group holds the indices of a design's rows that are ok.
type group struct {
	rows        []int
	hasFailures bool
}

// designs returns the designs that have a point that is ok, in the table's order.
func (t *Table) designs() (groups []group) {
	seed := slices.IndexFunc(t.Keys, func(k space.Key) bool { return k.Name == space.Seed })
	places := map[string]int{}
	for i, row := range t.Rows {
		choice := slices.Clone(row.Choice)
		if seed >= 0 {
			choice[seed] = 0
		}
		name := fmt.Sprint(choice)
		if _, ok := places[name]; !ok {
			places[name], groups = len(groups), append(groups, group{})
		}
		if g := &groups[places[name]]; row.Status == worker.OK {
			g.rows = append(g.rows, i)
		} else {
			g.hasFailures = true
		}
	}
	return slices.DeleteFunc(groups, func(g group) bool { return g.rows == nil })
}

// mean returns the mean of a figure over those of a design's rows that have it, and their number.
func (t *Table) mean(g group, figure func(*Row) (float64, bool)) (mean float64, count int) {
	var values []float64
	for _, i := range g.rows {
		if value, ok := figure(&t.Rows[i]); ok {
			values, mean = append(values, value), mean+value
		}
	}
	switch {
	case values == nil:
		return 0, 0
	case slices.Min(values) == slices.Max(values): // A sum's rounding must not break a tie.
		return values[0], len(values)
	}
	return mean / float64(len(values)), len(values)
}

func (r *Result) rank() Ranking {
	groups := r.designs()
	ranking := Ranking{workComparison: r.compareWork(groups)}
	if found := r.Found; found != nil {
		ranking.Goal = found.Goal
		if found.Best.Feasible {
			ranking.Best = &Design{Row: r.BestRow(), Value: found.Best.Value}
		}
		return ranking
	}
	ranking.Goal = r.defaultGoal(ranking.Rate)
	column := func(name string) func(*Row) (float64, bool) {
		return func(row *Row) (float64, bool) {
			value, ok := ranking.figures(row, r.Keys)[name]
			return value, ok
		}
	}
	var designs []Design
	for _, g := range groups {
		d := Design{Row: g.rows[0], hasFailures: g.hasFailures}
		d.price, _ = r.mean(g, column("price_usd"))
		if d.Value, d.Runs = r.mean(g, column(ranking.Goal.Column)); d.Runs > 0 {
			designs = append(designs, d)
		}
	}
	if designs == nil {
		return ranking
	}
	ranking.Best, ranking.Designs = new(slices.MinFunc(designs, ranking.compare)), len(designs)
	for _, d := range designs {
		if d.Value == ranking.Best.Value && d.Row != ranking.Best.Row {
			ranking.Ties++
		}
	}
	return ranking
}

// compare puts a design that fails with some seed after all that never do, and the cheaper of two equals first.
func (r Ranking) compare(a, b Design) int {
	if a.hasFailures != b.hasFailures {
		return map[bool]int{true: 1, false: -1}[a.hasFailures]
	}
	byValue := cmp.Compare(a.Value, b.Value)
	if r.Goal.Maximise {
		byValue = -byValue
	}
	return cmp.Or(byValue, cmp.Compare(a.price, b.price))
}

var loadKey = regexp.MustCompile(`(^|[._])load$`)

// defaultGoal is for a sweep that is not a search. Traffic runs for as long as it is told to, so its time says nothing.
func (t *Table) defaultGoal(rate string) search.Goal {
	isTraffic := slices.Contains(t.Results, "offered_load") && slices.Contains(t.Results, "mean_latency_s")
	switch {
	case isTraffic && slices.ContainsFunc(t.Keys, func(k space.Key) bool { return len(k.Values) > 1 && loadKey.MatchString(k.Name) }):
		return search.Goal{Column: "accepted_load", Maximise: true}
	case isTraffic:
		return search.Goal{Column: "mean_latency_s"}
	case rate != "":
		return search.Goal{Column: rate, Maximise: true}
	}
	return search.Goal{Column: timeColumn}
}
