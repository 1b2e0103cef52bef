package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

const (
	maxDepth = 100
	// maxAliased bounds how many values a file's aliases may stand for, since each is walked as if written out.
	maxAliased = 1 << 20
)

// Parse reads one YAML document. Paths in it are relative to dir.
func Parse(text []byte, file, dir string) (*Node, error) {
	lines := fileio.Split(text)
	if !utf8.Valid(text) {
		i := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) })
		return nil, diag.Pos{File: file, Line: i + 1, Text: lines[i]}.Errorf("not valid YAML").Hint("YAML is in UTF-8")
	}
	if bytes.Contains(text, []byte(`\u`)) && json.Valid(text) {
		text = jsonEscape.ReplaceAllFunc(text, unescapePair)
	}
	return parse(text, dir, func(line, column int) diag.Pos {
		at := diag.Pos{File: file, Line: line, Column: column}
		if line >= 1 && line <= len(lines) {
			at.Text = lines[line-1]
		}
		return at
	})
}

// jsonEscape matches a character that JSON writes as two halves, which YAML does not allow, or else a backslash.
var jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]\w\w\\ud[c-f]\w\w|\\\\`)

func unescapePair(escape []byte) []byte {
	var character string
	if err := json.Unmarshal([]byte(`"`+string(escape)+`"`), &character); err != nil || character == `\` {
		return escape
	}
	return []byte(character)
}

type parser struct {
	dir     string
	locate  func(line, column int) diag.Pos
	aliased int
}

func parse(text []byte, dir string, locate func(line, column int) diag.Pos) (*Node, error) {
	p := &parser{dir: dir, locate: locate}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var first, second yaml.Node
	if err := decoder.Decode(&first); err == io.EOF {
		return &Node{Kind: Blank, Pos: locate(1, 1)}, nil
	} else if err != nil {
		return nil, p.syntaxError(err)
	}
	if err := decoder.Decode(&second); err != nil && err != io.EOF {
		return nil, p.syntaxError(err)
	} else if err == nil && second.Content[0].Tag != "!!null" {
		return nil, locate(second.Line, 0).Errorf("a second YAML document begins here").
			Hint("put it in a file of its own, and give both files")
	}
	return p.convert(first.Content[0], 0, false)
}

var unquotedInBraces = regexp.MustCompile(`[\[{].*(\$\{|\w\[\d|:\[\d)`)

func (p *parser) syntaxError(err error) error {
	at, message := p.locate(0, 0), err.Error()
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		at, message = p.locate(load.Mark.Line, load.Mark.Column), load.Message
		if at.Text == "" && load.ContextMark.Line > 0 {
			at = p.locate(load.ContextMark.Line, load.ContextMark.Column)
		}
	}
	problem := at.Errorf("not valid YAML: %s", message)
	switch {
	case strings.HasPrefix(message, "exceeded max depth"):
		return tooDeep(at)
	case strings.Contains(at.Text, "\t") && (strings.Contains(message, "tab character") || strings.Contains(message, "cannot start any token")):
		return problem.Hint("indent with spaces, not tabs")
	case unquotedInBraces.MatchString(at.Text):
		return problem.Hint(`inside {...} or [...], put quotes around a value such as "n[0-3]" or "${size}"`)
	}
	return problem.Hint("check the indentation, quotes and brackets here and in the line above")
}

func tooDeep(at diag.Pos) error {
	return at.Errorf("values nest past the limit of %d deep", maxDepth).Hint("look for an alias inside its own anchor, or brackets that are not closed")
}

func (p *parser) convert(from *yaml.Node, depth int, inAlias bool) (*Node, error) {
	n := &Node{Text: from.Value, Pos: p.locate(from.Line, from.Column), Dir: p.dir, IsWritten: true}
	if inAlias {
		p.aliased++
	}
	if depth > maxDepth {
		return nil, tooDeep(n.Pos)
	}
	if p.aliased > maxAliased {
		return nil, n.Pos.Errorf("aliases pass the limit of %d values", maxAliased).Hint("use name ranges or modules")
	}
	if from.Kind == yaml.AliasNode {
		return p.convert(from.Alias, depth+1, true)
	}
	children := make([]*Node, len(from.Content))
	for i, child := range from.Content {
		var err error
		if children[i], err = p.convert(child, depth+1, inAlias); err != nil {
			return nil, err
		}
	}
	n.Pos.Width = utf8.RuneCountInString(from.Value)
	switch {
	case from.Kind == yaml.SequenceNode:
		n.Kind, n.Items = List, children
	case from.Kind == yaml.MappingNode:
		return fillMapping(n, children)
	case from.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		n.Pos.Width += len(`""`)
	case from.Tag == "!!null" && from.Value == "":
		n.Kind = Blank
	case from.Tag == "!!null":
		n.Kind = Null
	}
	return n, nil
}

func fillMapping(n *Node, keysAndValues []*Node) (*Node, error) {
	n.Kind = Mapping
	seen := map[string]*Node{}
	var inherited []*Node
	for i := 0; i < len(keysAndValues); i += 2 {
		key, value := keysAndValues[i], keysAndValues[i+1]
		switch first := seen[key.Text]; {
		case key.Kind != Scalar:
			return nil, key.Pos.Errorf("a key must be a name, not %s", key.Kind).Hint("put quotes around it")
		case i > 0 && value.Kind == Blank && isCutAtComma(keysAndValues[i-1], key):
			before := keysAndValues[i-1]
			return nil, before.Pos.Errorf("%q %s", before.Text+","+key.Text, units.ErrComma).Hint(units.CommaRemedy)
		case first != nil:
			return nil, key.Pos.Errorf("%q is given twice, first at %s", key.Text, first.Pos).Hint("keep one of them")
		case key.Text == "<<":
			inherited = append([]*Node{value}, value.Items...)
		default:
			n.Fields = append(n.Fields, Field{key, value})
		}
		seen[key.Text] = key
	}
	for _, base := range inherited {
		for _, field := range base.Fields {
			if seen[field.Key.Text] == nil {
				seen[field.Key.Text] = field.Key
				n.Fields = append(n.Fields, field)
			}
		}
	}
	return n, nil
}

var digitsAroundComma = regexp.MustCompile(`\d\x00\d`)

// isCutAtComma reports whether YAML took the comma of a number, as in {size: 1,5 kB}, for the end of a value.
func isCutAtComma(value, next *Node) bool {
	return next.Pos.Line == value.Pos.Line && next.Pos.Column == value.Pos.Column+value.Pos.Width+1 && digitsAroundComma.MatchString(value.Text+"\x00"+next.Text)
}
