package calibrate

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/plot"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

var page = template.Must(template.New("").Funcs(template.FuncMap{"plot": Residual.svg}).Parse(`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Calibration</title>
<style>body{font:15px/1.5 system-ui,sans-serif;margin:1.5em auto;max-width:1160px;padding:0 1em;color:#222}
figure{display:inline-block;margin:0 1em 1em 0;max-width:100%}svg{max-width:100%;height:auto}pre{background:#f4f4f4;padding:1em;overflow:auto}</style>
<h1>Calibration</h1>
{{range .Warnings}}<p><b>Warning:</b> {{.}}</p>{{end}}
<h2>The model beside the timings</h2>
{{range .Residuals}}<figure>{{plot .}}<figcaption>{{.File}}: {{.Errors}}</figcaption></figure>{{end}}
<h2>What the timings cannot determine</h2>
<ul>{{range .Undetermined}}<li>{{.}}</li>{{end}}</ul>
<h2>The model</h2>
<pre>{{.Model}}</pre>
`))

// Errors summarises how closely the model matches a series.
func (r Residual) Errors() string {
	return fmt.Sprintf("%s, median error %.1f%%, worst %+.1f%% at %s", units.Count(len(r.Points), "timing"), 100*r.Median, 100*r.Worst, units.Format(r.WorstAt, r.Against))
}

// WriteHTML writes a self-contained page with a plot for each series.
func (r *Result) WriteHTML(w io.Writer) error { return page.Execute(w, r) }

func (r Residual) svg() template.HTML {
	measured, modelled := plot.Series{Name: "measured"}, plot.Series{Name: "model", IsLine: r.Against == "B" && len(r.Points) > 1}
	for _, p := range slices.SortedStableFunc(slices.Values(r.Points), func(a, b Point) int { return cmp.Compare(a.Size, b.Size) }) {
		measured.Points = append(measured.Points, plot.Point{X: max(p.Size, 1), Y: p.Measured})
		modelled.Points = append(modelled.Points, plot.Point{X: max(p.Size, 1), Y: max(p.Model, 1e-12)})
	}
	return template.HTML(plot.Plot{
		Title: r.What, Series: []plot.Series{measured, modelled}, Y: plot.Axis{Title: "time", Format: units.FormatSeconds},
		X: plot.Axis{Title: "size", Format: func(size float64) string { return units.Format(size, r.Against) }},
	}.SVG())
}
