package diff

import (
	_ "embed"
	"html/template"
	"io"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/summary"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

//go:embed page.html
var pageText string

var page = template.Must(template.New("").Funcs(template.FuncMap{"printable": diag.Printable, "rowsShown": rowsShown, "labelFirst": labelFirst}).Parse(pageText))

// rowsShown returns twice as many rows as the terminal shows.
func rowsShown(t *summary.Table) [][]summary.Cell {
	if t.Shown == 0 {
		return t.Rows
	}
	return t.Rows[:min(len(t.Rows), 2*t.Shown)]
}

// labelFirst moves a row's label, which is last for the terminal's sake.
func labelFirst(row []summary.Cell) []summary.Cell {
	return slices.Concat(row[len(row)-1:], row[:len(row)-1])
}

// WriteHTML writes a self-contained page, which has no script.
func (d *Diff) WriteHTML(w io.Writer) error { return page.Execute(w, d) }

// A Bar draws one run's critical path. The longer run's fills the page.
type Bar struct {
	Run, Time string
	Parts     []BarPart
}

type BarPart struct {
	Name, Time string
	Percent    float64
}

// Bars is for the page.
func (d *Diff) Bars() []Bar {
	bar := func(name string, run *Run) Bar {
		b := Bar{Run: name, Time: units.FormatSeconds(run.Seconds)}
		for part, seconds := range run.CriticalPath.All {
			if seconds > 0 {
				b.Parts = append(b.Parts, BarPart{part, units.FormatSeconds(seconds), units.Round(100*workload.Ratio(seconds, max(*d.Time.A, *d.Time.B)), 4)})
			}
		}
		return b
	}
	return []Bar{bar("A", d.a), bar("B", d.b)}
}
