package plot

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/png"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

const (
	// A timetable wraps like text, after bandColumns columns.
	bandColumns, bandWidth = 250, 1000
	widestCell, rowHeight  = 25, 15
	nameWidth, axisHeight  = 64, 22
)

// Timetable draws each pixel of cells as a box, in named rows and numbered columns.
// The cells stay a bitmap: as shapes, thousands of columns would bloat a page.
func Timetable(rows []string, cells *image.NRGBA) string {
	columns := cells.Rect.Dx()
	across := min(columns, bandColumns)
	cell, high := min(bandWidth/across, widestCell), len(rows)*rowHeight
	step := 10
	if cell == widestCell {
		step = 1
	}
	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format, args...) }
	add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="11" fill="#222">`,
		nameWidth+across*cell+widestCell, units.CeilDiv(columns, across)*(high+axisHeight))
	add(`<defs><pattern id="gaps" width="%d" height="%d" patternUnits="userSpaceOnUse"><path d="M0 0H%[1]dV1H1V%[2]dH0" fill="#fff"/></pattern>`, cell, rowHeight)
	add(`<g id="names" text-anchor="end">`)
	for i, name := range rows {
		add(`<text x="-6" y="%d">%s</text>`, (i+1)*rowHeight-3, html.EscapeString(name))
	}
	add(`</g></defs>`)
	for first := 0; first < columns; first += across {
		band := cells.SubImage(image.Rect(first, 0, first+across, len(rows)))
		size := fmt.Sprintf(`width="%d" height="%d"`, band.Bounds().Dx()*cell, high)
		add(`<g transform="translate(%d %d)"><use href="#names"/><rect %s fill="#eef1f5"/>`, nameWidth, first/across*(high+axisHeight), size)
		add(`<image %s preserveAspectRatio="none" style="image-rendering:pixelated" href="%s"/><rect %[1]s fill="url(#gaps)"/>`, size, pngDataURL(band))
		for column := 0; column < band.Bounds().Dx(); column += step {
			add(`<text x="%d" y="%d">%d</text>`, column*cell+1, high+12, first+column)
		}
		add(`</g>`)
	}
	return svg.String() + "</svg>"
}

func pngDataURL(picture image.Image) string {
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // Only an empty picture fails, and that has nothing to show.
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())
}
