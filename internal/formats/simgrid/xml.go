package simgrid

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// An element is an XML element whose attributes know their places.
type element struct {
	name       string
	pos        diag.Pos
	attributes []attribute
	children   []element
	// text is kept only for a profile.
	text string
}

type attribute struct {
	name  string
	value config.Text
}

// attribute returns the value of one, or the zero Text.
func (e element) attribute(name string) config.Text {
	for _, a := range e.attributes {
		if a.name == name {
			return a.value
		}
	}
	return config.Text{}
}

// withSpeed gives an element the speed that older platforms call power.
func (e element) withSpeed() element {
	e.attributes = append(slices.Clip(e.attributes), attribute{"speed", e.attribute("power")})
	return e
}

var attributeValue = regexp.MustCompile(`=\s*("[^"]*"|'[^']*')`)

// all yields an element and everything inside it, in order.
func (e element) all(yield func(element) bool) { e.walk(yield) }

func (e element) walk(yield func(element) bool) bool {
	return yield(e) && !slices.ContainsFunc(e.children, func(child element) bool { return !child.walk(yield) })
}

const deepestNesting = 100

var declaresLatin = regexp.MustCompile(`(?i)encoding\s*=\s*["'](iso-8859-1|latin-?1|windows-1252|cp1252)["']`)

// spell gives an element's name in SimGrid's letter case.
func spell(name string) string {
	name = strings.ToLower(name)
	return cmp.Or(map[string]string{
		"as": "AS", "asroute": "ASroute", "zoneroute": "zoneRoute",
		"bypassroute": "bypassRoute", "bypasszoneroute": "bypassZoneRoute", "bypassasroute": "bypassASroute",
	}[name], name)
}

// readElements returns the outermost elements.
func readElements(text []byte, file string) ([]element, error) {
	if !utf8.Valid(text) && declaresLatin.Match(text) {
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // It takes every byte.
	}
	locate := locator(text, file)
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	open := []element{{}}
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err == io.EOF {
			return open[0].children, nil
		}
		end := int(decoder.InputOffset())
		if err != nil {
			message := err.Error()
			if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
				message = syntax.Msg
			}
			return nil, locate(max(end-1, 0), end).Errorf("not valid XML: %s", message).Hint("check the quotes and closing tags")
		}
		switch last := len(open) - 1; tag := token.(type) {
		case xml.EndElement:
			open[last-1].children = append(open[last-1].children, open[last])
			open = open[:last]
		case xml.CharData:
			if open[last].name == "trace" {
				open[last].text += string(tag)
			}
		case xml.StartElement:
			e := element{name: spell(tag.Name.Local), pos: locate(start, start+1+len(tag.Name.Local)), attributes: make([]attribute, 0, len(tag.Attr))}
			values := attributeValue.FindAllSubmatchIndex(text[start:end], -1)
			isGiven := map[string]bool{}
			for i, a := range tag.Attr {
				name, at := strings.ToLower(a.Name.Local), locate(start+values[i][2], start+values[i][3])
				if isGiven[name] {
					return nil, at.Errorf("<%s> has %q twice", e.name, name).Hint("keep one")
				}
				e.attributes, isGiven[name] = append(e.attributes, attribute{name, config.Text{Value: a.Value, Pos: at}}), true
			}
			open = append(open, e)
			if len(open) > deepestNesting {
				return nil, e.pos.Errorf("elements nest past the limit of %d deep", deepestNesting).Hint("look for one that is not closed")
			}
		}
	}
}

// locator returns a function that gives the place of the bytes between two offsets.
func locator(text []byte, file string) func(from, to int) diag.Pos {
	var lines []string
	var starts []int
	offset := 0
	for line := range bytes.Lines(text) {
		lines, starts = append(lines, string(line)), append(starts, offset)
		offset += len(line)
	}
	// Columns are counted on from the last place, since a whole platform may be on one line.
	last, column := 0, 1
	return func(from, to int) diag.Pos {
		i := sort.SearchInts(starts, from+1) - 1
		if last < starts[i] || last > from {
			last, column = starts[i], 1
		}
		last, column = from, column+utf8.RuneCount(text[last:from])
		return diag.Pos{
			File: file, Line: i + 1, Text: lines[i],
			Column: column, Width: utf8.RuneCount(text[from:to]),
		}
	}
}
