package simgrid

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"sort"
	"unicode/utf8"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
)

// An element is an XML element whose attributes know their places.
type element struct {
	name       string
	pos        diag.Pos
	attributes map[string]document.Text
}

var attributeValue = regexp.MustCompile(`=\s*("[^"]*"|'[^']*')`)

// readElements returns every element in order. A platform's meaning does not yet depend on how they nest.
func readElements(text []byte, file string) ([]element, error) {
	locate := locator(text, file)
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var all []element
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err == io.EOF {
			return all, nil
		}
		end := int(decoder.InputOffset())
		if err != nil {
			message := err.Error()
			if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
				message = syntax.Msg
			}
			return nil, locate(max(end-1, 0), end).Errorf("not valid XML: %s", message).Hint("check the quotes and closing tags")
		}
		if tag, ok := token.(xml.StartElement); ok {
			e := element{tag.Name.Local, locate(start, start+1+len(tag.Name.Local)), map[string]document.Text{}}
			values := attributeValue.FindAllSubmatchIndex(text[start:end], -1)
			for i, attribute := range tag.Attr {
				e.attributes[attribute.Name.Local] = document.Text{Value: attribute.Value, Pos: locate(start+values[i][2], start+values[i][3])}
			}
			all = append(all, e)
		}
	}
}

// locator returns a function that gives the place of the bytes between two offsets.
func locator(text []byte, file string) func(from, to int) diag.Pos {
	var lines []string
	var starts []int
	offset := 0
	for line := range bytes.Lines(text) {
		lines, starts, offset = append(lines, string(line)), append(starts, offset), offset+len(line)
	}
	return func(from, to int) diag.Pos {
		i := sort.SearchInts(starts, from+1) - 1
		return diag.Pos{
			File: file, Line: i + 1, Text: lines[i],
			Column: utf8.RuneCount(text[starts[i]:from]) + 1, Width: utf8.RuneCount(text[from:to]),
		}
	}
}
