// Package plot draws points and lines on logarithmic axes, and timetables, as SVG that needs no script.
package plot

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"strings"
)

type Point struct{ X, Y float64 }

type Series struct {
	Name   string
	Points []Point
	IsLine bool
	// Colour, if empty, is the next of a palette.
	Colour string
	IsBold bool
}

// An Axis has a title, and a function that formats its ticks.
type Axis struct {
	Title  string
	Format func(float64) string
}

type Plot struct {
	Title  string
	X, Y   Axis
	Series []Series
	// Band, if not 0, shades the region in which y is within this share of x.
	Band float64
	// LegendBelow moves the legend from the top left corner to beneath the plot.
	LegendBelow bool
}

const (
	width, height            = 560, 420
	left, right, top, bottom = 74, 24, 40, 50
	legendLine               = 16
)

// colours are Okabe and Ito's, which the colour-blind can tell apart.
var colours = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"}

// A scale puts the powers of ten from low to high between two pixels.
type scale struct{ low, high, from, to float64 }

func (s scale) at(value float64) float64 {
	return s.from + (math.Log10(value)-s.low)/(s.high-s.low)*(s.to-s.from)
}

func (s *scale) include(value float64) {
	const margin = 0.2 // So that even one point has a mark near it.
	s.low, s.high = min(s.low, math.Log10(value)-margin), max(s.high, math.Log10(value)+margin)
}

// ticks yields powers of ten, or more marks on a short axis.
func (s scale) ticks(yield func(float64) bool) {
	multiples, every := []float64{1}, math.Ceil((s.high-s.low)/7)
	if s.high-s.low < 2.5 {
		multiples = []float64{1, 2, 5}
	}
	for power := math.Floor(s.low); power <= s.high; power += every {
		for _, multiple := range multiples {
			if at := power + math.Log10(multiple); at >= s.low && at <= s.high && !yield(multiple*math.Pow(10, power)) {
				return
			}
		}
	}
}

// SVG draws the plot, which needs at least one point, and coordinates that are all above 0.
func (p Plot) SVG() string {
	x, y := scale{math.Inf(1), math.Inf(-1), left, width - right}, scale{math.Inf(1), math.Inf(-1), height - bottom, top}
	for _, series := range p.Series {
		for _, point := range series.Points {
			x.include(point.X)
			y.include(point.Y)
			if p.Band != 0 {
				x.include(point.Y)
				y.include(point.X)
			}
		}
	}
	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	label := func(x, y float64, more, text string) {
		add(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, more, html.EscapeString(text))
	}
	legendTop, fullHeight := top, height
	if p.LegendBelow {
		legendTop, fullHeight = height, height+legendLine*len(p.Series)+legendLine/2
	}
	add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" font-family="sans-serif" font-size="12" fill="#222">`, width, fullHeight)
	add(`<rect width="%d" height="%d" fill="#fff"/>`, width, fullHeight)
	label(left, 22, `font-size="14" font-weight="bold"`, p.Title)
	if low, high := math.Pow(10, x.low), math.Pow(10, x.high); p.Band != 0 {
		low, high = low/(1-p.Band), high/(1+p.Band)
		add(`<polygon points="%.1f,%.1f %.1f,%.1f %.1f,%.1f %.1f,%.1f" fill="#e3e3e3"/>`, x.at(low), y.at(low*(1+p.Band)),
			x.at(high), y.at(high*(1+p.Band)), x.at(high), y.at(high*(1-p.Band)), x.at(low), y.at(low*(1-p.Band)))
	}
	for tick := range x.ticks {
		add(`<path d="M%.1f %dV%d" stroke="#ccc"/>`, x.at(tick), top, height-bottom)
		label(x.at(tick), height-bottom+16, `text-anchor="middle"`, p.X.Format(tick))
	}
	for tick := range y.ticks {
		add(`<path d="M%d %.1fH%d" stroke="#ccc"/>`, left, y.at(tick), width-right)
		label(left-6, y.at(tick)+4, `text-anchor="end"`, p.Y.Format(tick))
	}
	label((left+width-right)/2, height-10, `text-anchor="middle"`, p.X.Title)
	label(-(top+height-bottom)/2, 14, `text-anchor="middle" transform="rotate(-90)"`, p.Y.Title)
	for i, series := range p.Series {
		colour, line := cmp.Or(series.Colour, colours[i%len(colours)]), ""
		thickness, font := 1.5, ""
		if series.IsBold {
			thickness, font = 3.5, ` font-weight="bold"`
		}
		for _, point := range series.Points {
			line += fmt.Sprintf("%.1f,%.1f ", x.at(point.X), y.at(point.Y))
			if !series.IsLine {
				add(`<circle cx="%.1f" cy="%.1f" r="%g" fill="%s" fill-opacity="0.7"/>`, x.at(point.X), y.at(point.Y), 2*thickness, colour)
			}
		}
		if series.IsLine {
			add(`<polyline points="%s" fill="none" stroke="%s" stroke-width="%g"/>`, line, colour, thickness)
		}
		label(left+10, float64(legendTop+legendLine*(i+1)), `fill="`+colour+`"`+font, series.Name)
	}
	add("</svg>")
	return svg.String()
}

// Grid lays plots out in two columns, as one SVG.
func Grid(plots []Plot) string {
	svg := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d">`+"\n", min(len(plots), 2)*width, (len(plots)+1)/2*height)
	for i, p := range plots {
		svg += fmt.Sprintf(`<g transform="translate(%d %d)">`+"\n%s</g>\n", i%2*width, i/2*height, p.SVG())
	}
	return svg + "</svg>\n"
}
