// Package sweeppage writes the points of a sweep or a search as one HTML page that works offline.
// The page's script, from web/src/sweep, does the analysis, since the reader chooses what to compare.
package sweeppage

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/report"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// A Page is all that a sweep's report shows.
type Page struct {
	Command  string   // the sweep's own command line
	Keys     []Key    // varied keys, in order
	Results  []string // names of the result columns, in order
	Points   []Point  // in the table's order; a search has only some of the combinations
	Search   *Search  // nil for a plain sweep
	Warnings []string // the points' own, such as of a setting that was not honoured
}

// A Key has its values as typed, such as "100 Gb/s", in order. The key named "seed" holds seeds.
type Key struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// A Point is one run.
type Point struct {
	Choice  []int  // for each key, an index into its Values
	Status  string // "ok", or why not: "invalid", "deadlock", "timeout", ...
	Reason  string
	Results map[string]float64
	Command string   // the `cutthrough run` that repeats it
	Breaks  []string // the limits of a search that the point breaks
}

// A Search is a search's goal, and the best point that it found.
type Search struct {
	Goal   string   `json:"goal"` // as "minimise time_s"
	Limits []string `json:"limits,omitempty"`
	Best   int      `json:"best"` // indexes Points, or is -1
	// Screened says that the last key is the network level, whose two values are the screening and the confirming level.
	Screened bool `json:"screened,omitempty"`
}

// These are the types of web/src/sweep/data.ts.
type (
	pageData struct {
		Format   int         `json:"format"`
		Version  string      `json:"version"`
		Command  string      `json:"command"`
		Keys     []keyData   `json:"keys,omitempty"`
		Results  []string    `json:"results,omitempty"`
		Points   []pointData `json:"points,omitempty"`
		Search   *Search     `json:"search,omitempty"`
		Warnings []string    `json:"warnings,omitempty"`
	}
	keyData struct {
		Key
		Numbers []float64 `json:"numbers,omitempty"`
	}
	pointData struct {
		Choice  []int      `json:"choice"`
		Status  string     `json:"status"`
		Reason  string     `json:"reason,omitempty"`
		Results []*float64 `json:"results"`
		Command string     `json:"command"`
		Breaks  []string   `json:"breaks,omitempty"`
	}
)

// Write writes the page. A result that is not finite counts as missing.
func Write(w io.Writer, page Page) error {
	if err := page.check(); err != nil {
		return fmt.Errorf("the sweep's report: %w", err)
	}
	data := pageData{Format: 1, Version: report.Version(), Command: page.Command, Results: page.Results, Search: page.Search, Warnings: page.Warnings}
	for _, key := range page.Keys {
		data.Keys = append(data.Keys, keyData{Key{key.Name, append([]string{}, key.Values...)}, numbers(key.Values)})
	}
	for _, point := range page.Points {
		results := make([]*float64, len(page.Results))
		for i, name := range page.Results {
			if value, ok := point.Results[name]; ok && !math.IsNaN(value) && !math.IsInf(value, 0) {
				results[i] = &value
			}
		}
		data.Points = append(data.Points, pointData{append([]int{}, point.Choice...), point.Status, point.Reason, results, point.Command, point.Breaks})
	}
	return report.WriteSweepHTML(w, data)
}

func (p Page) check() error {
	for i, point := range p.Points {
		if len(point.Choice) != len(p.Keys) {
			return fmt.Errorf("point %d has %s for %s", i, units.Count(len(point.Choice), "choice"), units.Count(len(p.Keys), "key"))
		}
		for k, key := range p.Keys {
			if choice := point.Choice[k]; choice < 0 || choice >= len(key.Values) {
				return fmt.Errorf("point %d chooses value %d of %s, which has %s", i, choice, key.Name, units.Count(len(key.Values), "value"))
			}
		}
	}
	if s := p.Search; s != nil && (s.Best < -1 || s.Best >= len(p.Points)) {
		return fmt.Errorf("the search's best is point %d of %d", s.Best, len(p.Points))
	}
	if p.Search != nil && p.Search.Screened && (len(p.Keys) == 0 || len(p.Keys[len(p.Keys)-1].Values) != 2) {
		return errors.New("a screened search's last key must hold its two levels")
	}
	return nil
}

// numbers gives values in base units, or nil unless they are distinct quantities of one kind, which can share an axis.
func numbers(values []string) []float64 {
	var all []float64
	seen, kinds := map[float64]bool{}, map[units.Dimension]bool{}
	for _, text := range values {
		q, err := units.Parse(text)
		if q != (units.Quantity{}) { // A bare 0 is of any kind.
			kinds[q.Dimension] = true
		}
		if err != nil || seen[q.Value] || len(kinds) > 1 {
			return nil
		}
		seen[q.Value] = true
		all = append(all, q.Value)
	}
	return all
}
