// Package config holds a model as a tree in which every value knows where it was written. It parses YAML, merges
// and edits trees, evaluates ${...}, and decodes a tree into structs by their tags.
package config

import (
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

type Kind int

const (
	Scalar Kind = iota
	List
	Mapping
	// Null stands for a key that is left out on purpose; Blank, for one whose value was not written.
	Null
	Blank
)

func (k Kind) String() string {
	return [...]string{"a single value", "a list", "a mapping", "null", "nothing"}[k]
}

// A Node is a value in a model. Nodes may be shared, so none is changed once it is in a tree.
type Node struct {
	Kind   Kind
	Text   string
	Items  []*Node
	Fields []Field
	Pos    diag.Pos
	// Base, in a mapping, is nil or an expression over whose value the fields are merged.
	Base *Node
	// Dir is the folder to which a path in Text is relative.
	Dir string
	// Comment is written beside the value by Format.
	Comment string
	// IsWritten is set for a value that stands in YAML, and not for one that was derived from a file of another format.
	IsWritten bool
}

type Field struct{ Key, Value *Node }

func NewScalar(text string, at diag.Pos) *Node { return &Node{Kind: Scalar, Text: text, Pos: at} }
func NewMapping(at diag.Pos) *Node             { return &Node{Kind: Mapping, Pos: at} }

func NewList(at diag.Pos, items ...*Node) *Node { return &Node{Kind: List, Items: items, Pos: at} }

// NewScalars returns a list of single values.
func NewScalars[V int | string](at diag.Pos, values ...V) *Node {
	list := NewList(at)
	for _, value := range values {
		list.Items = append(list.Items, NewScalar(fmt.Sprint(value), at))
	}
	return list
}

// Get follows keys through mappings. It returns nil where one is left out.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		i := n.index(key)
		if i < 0 || n.Fields[i].Value.Kind == Null {
			return nil
		}
		n = n.Fields[i].Value
	}
	return n
}

// Is reports whether a node, which may be nil, is the single value of a text.
func (n *Node) Is(text string) bool { return n != nil && n.Kind == Scalar && n.Text == text }

func (n *Node) Keys() []string {
	if n == nil {
		return nil
	}
	keys := make([]string, len(n.Fields))
	for i, field := range n.Fields {
		keys[i] = field.Key.Text
	}
	return keys
}

// With returns a copy in which a path of keys leads to value, through new mappings where there were none.
func (n *Node) With(value *Node, keys ...string) *Node {
	if len(keys) == 0 {
		return value
	}
	return n.withField(Field{NewScalar(keys[0], value.Pos), n.Get(keys[0]).With(value, keys[1:]...)})
}

// Without returns a copy that lacks the value at a path of keys.
func (n *Node) Without(keys ...string) *Node {
	if n.Get(keys...) == nil {
		return n
	}
	return n.With(&Node{Kind: Null}, keys...)
}

// Merge lays a later tree over an earlier one. Mappings merge key by key; anything else replaces.
func Merge(earlier, later *Node) *Node {
	if earlier == nil || earlier.Kind != Mapping || later.Kind != Mapping {
		return later
	}
	merged, places := *earlier, make(map[string]int, len(earlier.Fields))
	merged.Fields = slices.Clone(earlier.Fields)
	for i, field := range slices.Backward(merged.Fields) {
		places[field.Key.Text] = i
	}
	for _, field := range later.Fields {
		if i, isKnown := places[field.Key.Text]; isKnown {
			merged.Fields[i].Value = Merge(merged.Fields[i].Value, field.Value)
		} else {
			places[field.Key.Text], merged.Fields = len(merged.Fields), append(merged.Fields, field)
		}
	}
	return &merged
}

// Changes returns what must be merged into one mapping to give another that was made from it.
func Changes(from, to *Node) *Node {
	if from == nil || from.Kind != Mapping || to.Kind != Mapping {
		return to
	}
	changes := NewMapping(to.Pos)
	for _, field := range from.Fields {
		if to.index(field.Key.Text) < 0 {
			changes = changes.With(&Node{Kind: Null, Comment: "removed"}, field.Key.Text)
		}
	}
	for _, field := range to.Fields {
		if before := from.Get(field.Key.Text); before != field.Value && (before != nil || field.Value.Kind != Null) {
			changes = changes.With(Changes(before, field.Value), field.Key.Text)
		}
	}
	return changes
}

func (n *Node) withField(field Field) *Node {
	if n == nil || n.Kind != Mapping {
		n = NewMapping(field.Key.Pos)
	}
	changed := *n
	changed.Fields = slices.Clone(n.Fields)
	if i := n.index(field.Key.Text); i >= 0 {
		changed.Fields[i].Value = field.Value
	} else {
		changed.Fields = append(changed.Fields, field)
	}
	return &changed
}

func (n *Node) index(key string) int {
	if n == nil {
		return -1
	}
	return slices.IndexFunc(n.Fields, func(f Field) bool { return f.Key.Text == key })
}
