package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/folder"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/space"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/worker"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

type sweepSummary struct {
	Format   int            `json:"format"`
	Points   int            `json:"points"`
	Kept     int            `json:"kept"`
	Statuses map[string]int `json:"statuses"`
	Best     *bestDesign    `json:"best,omitempty"`
	Warnings []string       `json:"warnings"`

	result *sweep.Result
	dir    string
}

type bestDesign struct {
	Values  map[string]string `json:"values"`
	Value   float64           `json:"value"`
	Command string            `json:"command"`
}

func newSweepSummary(result *sweep.Result, dir string) *sweepSummary {
	s := &sweepSummary{Format: folder.Format, Points: len(result.Rows), Kept: result.Kept, Statuses: map[string]int{}, Warnings: result.Warnings(), result: result, dir: dir}
	for _, row := range result.Rows {
		s.Statuses[row.Status]++
	}
	if found := result.Found; found != nil && found.Best.Feasible {
		row := result.Rows[result.BestRow()]
		s.Best = &bestDesign{Values: map[string]string{}, Value: found.Best.Value, Command: row.Run.Command()}
		for i, key := range result.Keys {
			s.Best.Values[key.Name] = key.Values[row.Choice[i]]
		}
	}
	return s
}

func (s *sweepSummary) String() string {
	text := fmt.Sprintf("%s: %d ok", units.Count(s.Points, "point"), s.Statuses[worker.OK])
	var examples [][]string
	for _, status := range slices.Sorted(maps.Keys(s.Statuses)) {
		if status != worker.OK {
			row := s.result.Rows[slices.IndexFunc(s.result.Rows, func(row sweep.Row) bool { return row.Status == status })]
			text += fmt.Sprintf(", %d %s", s.Statuses[status], status)
			examples = append(examples, []string{status, "for example " + s.describePoint(row, "") + ": " + row.Reason})
		}
	}
	text += fmt.Sprintf(". Ran %d, and reused %d from earlier sweeps.\n", s.Points-s.Kept, s.Kept) + columns(examples)
	if found := s.result.Found; found != nil && found.Best.Ran {
		text += s.describeFound(found)
	}
	return text + diag.Printable(fmt.Sprintf("Wrote %s and %s.", filepath.Join(s.dir, folder.Table), filepath.Join(s.dir, folder.Report))) + "\n"
}

// describePoint lists a point's settings, except for one key.
func (s *sweepSummary) describePoint(row sweep.Row, without string) string {
	var settings []string
	for i, key := range s.result.Keys {
		if key.Name != without || len(s.result.Keys) == 1 {
			settings = append(settings, key.Name+"="+key.Values[row.Choice[i]])
		}
	}
	return fileio.ShellWords(settings)
}

func (s *sweepSummary) describeFound(found *sweep.SearchResult) string {
	row, lead := s.result.Rows[s.result.BestRow()], "The best"
	if !found.Best.Feasible {
		lead = "The nearest to the limits"
	}
	var notes []string
	if i := slices.IndexFunc(s.result.Keys, func(k space.Key) bool { return k.Name == space.Seed }); i >= 0 {
		notes = append(notes, "the mean of "+units.Count(len(s.result.Keys[i].Values), "seed"))
	}
	if found.Screened != nil && found.Screened.Ran {
		notes = append(notes, units.FormatNumber(found.Screened.Value)+" when screened")
	}
	figures := [][]string{{found.Goal.Column, units.FormatNumber(found.Best.Value)}}
	if notes != nil {
		figures[0][1] += " (" + strings.Join(notes, "; ") + ")"
	}
	for i, limit := range found.Goal.Limits {
		figures = append(figures, []string{limit.Column, fmt.Sprintf("%s (%s)", units.FormatNumber(found.Best.Limited[i]), limit.Text)})
	}
	among := units.Count(found.Tried, "design") + " tried"
	if found.Confirmed > 0 {
		among = fmt.Sprintf("%s confirmed, out of %d screened", units.Count(found.Confirmed, "design"), found.Tried)
	}
	return diag.Printable(fmt.Sprintf("%s of %s: %s", lead, among, s.describePoint(row, space.Seed))) + "\n" +
		columns(figures) + "To rerun that design: " + diag.Printable(row.Run.Command()) + "\n"
}

// shortfall says what the sweep has failed to do, though it wrote its table.
func (s *sweepSummary) shortfall() error {
	if lost := s.Statuses[worker.Lost]; lost > 0 {
		remedy := "run the same command again to retry them"
		logs := filepath.Join(s.dir, folder.Slurm)
		if _, err := os.Stat(logs); err == nil {
			remedy += "; the tasks' logs are in " + logs
		}
		return fmt.Errorf("the results table lacks %s\n   %s", units.Count(lost, "lost point"), remedy)
	}
	switch found := s.result.Found; {
	case found == nil || found.Best.Feasible:
		return nil
	case found.Screened != nil && found.Screened.Feasible:
		return errors.New("the best designs passed screening, but none was confirmed\n   see their rows in results.csv; raise --confirm, or screen at a finer level")
	case !found.Best.Ran:
		return fmt.Errorf("the search found no design that runs and gives %s\n   see the reasons in results.csv", strings.Join(found.Goal.Columns(), ", "))
	}
	return errors.New("the search found no design that runs within the limits\n   loosen the limits, vary more settings, or raise --budget")
}
