package config

import (
	"context"
	"slices"
	"strings"
)

// maxText bounds a value built by ${...}, which could otherwise double with every param.
const maxText = 1 << 20

// A Scope holds params, and evaluates ${...} with them.
type Scope struct {
	ctx    context.Context
	params *Node
	outer  *Scope
	values map[string]*Node
	// pending lists the params that are being evaluated, outermost first.
	pending []string
}

// NewScope returns a scope whose expressions stop when a context ends. Its params may be nil.
func NewScope(ctx context.Context, params *Node) *Scope {
	return &Scope{ctx: ctx, params: params, values: map[string]*Node{}}
}

// Inner returns a scope whose params hide those of this one.
func (s *Scope) Inner(params *Node) *Scope {
	inner := NewScope(s.ctx, params)
	inner.outer = s
	return inner
}

// Evaluate returns a tree with every ${...} in its keys and values replaced. It shares the parts that have none.
func (s *Scope) Evaluate(n *Node) (*Node, error) {
	if n.Kind == Scalar {
		return s.interpolate(n)
	}
	result := *n
	result.Items, result.Fields = make([]*Node, len(n.Items)), make([]Field, len(n.Fields))
	var err error
	for i, item := range n.Items {
		if result.Items[i], err = s.Evaluate(item); err != nil {
			return nil, err
		}
	}
	for i, field := range n.Fields {
		if result.Fields[i].Key, err = s.interpolate(field.Key); err != nil {
			return nil, err
		}
		if result.Fields[i].Value, err = s.Evaluate(field.Value); err != nil {
			return nil, err
		}
	}
	if n.Base != nil {
		return s.overBase(&result)
	}
	if slices.Equal(result.Items, n.Items) && slices.Equal(result.Fields, n.Fields) {
		return n, nil
	}
	return &result, nil
}

func (s *Scope) overBase(n *Node) (*Node, error) {
	base, err := s.interpolate(n.Base)
	if err != nil {
		return nil, err
	}
	if base.Kind != Mapping {
		return nil, n.Pos.Errorf("%s is %s, and has no %q", n.Base.Text, base.Kind, n.Fields[0].Key.Text).Hint("set it whole")
	}
	n.Base = nil
	return Merge(base, n), nil
}

// isExpression reports whether a text is one ${...} and nothing else.
func isExpression(text string) bool {
	inside, ok := strings.CutPrefix(text, "${")
	return ok && closingBrace(inside) == len(inside)-1
}

func (s *Scope) interpolate(n *Node) (*Node, error) {
	if !strings.Contains(n.Text, "${") {
		return n, nil
	}
	result := *n
	result.Text = ""
	for rest := n.Text; rest != ""; {
		literal, after, opened := strings.Cut(rest, "${")
		result.Text += literal
		if !opened {
			break
		}
		end := closingBrace(after)
		if end < 0 {
			return nil, n.Pos.Errorf("${ is not closed").Hint("end the expression with }")
		}
		value, err := s.compute(strings.TrimSpace(after[:end]), n)
		if err != nil || n.Text == "${"+after[:end]+"}" {
			return value, err
		}
		if value.Kind != Scalar {
			return nil, n.Pos.Errorf("${%s} is %s, which cannot be part of a text", after[:end], value.Kind).
				Hint("let it stand alone")
		}
		result.Text, rest = result.Text+value.Text, after[end+1:]
		if len(result.Text) > maxText {
			return nil, n.Pos.Errorf("this value grows past the limit of %d bytes", maxText).Hint("use a name range")
		}
	}
	return &result, nil
}

func closingBrace(text string) int {
	depth := 0
	for i, c := range text {
		switch {
		case c == '{':
			depth++
		case c == '}' && depth == 0:
			return i
		case c == '}':
			depth--
		}
	}
	return -1
}

// lookUp returns a param's evaluated value, or nil if there is no such param.
func (s *Scope) lookUp(name string) (*Node, error) {
	if s == nil {
		return nil, nil
	}
	written := s.params.Get(name)
	if written == nil {
		return s.outer.lookUp(name)
	}
	if value, ok := s.values[name]; ok {
		return value, nil
	}
	if i := slices.Index(s.pending, name); i >= 0 {
		return nil, written.Pos.Errorf("param %s depends on itself: %s -> %s", name, strings.Join(s.pending[i:], " -> "), name).
			Hint("give one of them a plain value")
	}
	s.pending = append(s.pending, name)
	value, err := s.Evaluate(written)
	s.pending = s.pending[:len(s.pending)-1]
	if err != nil {
		return nil, err
	}
	if size(value, maxAliased) > maxAliased {
		return nil, written.Pos.Errorf("param %s passes the limit of %d values", name, maxAliased).Hint("use a name range")
	}
	s.values[name] = value
	return value, nil
}

// size counts a tree's values, but stops soon after a limit.
func size(n *Node, limit int) int {
	count := 1
	for i := 0; i < len(n.Items) && count <= limit; i++ {
		count += size(n.Items[i], limit-count)
	}
	for i := 0; i < len(n.Fields) && count <= limit; i++ {
		count += size(n.Fields[i].Value, limit-count)
	}
	return count
}

func (s *Scope) names() []string {
	if s == nil {
		return nil
	}
	return append(s.params.Keys(), s.outer.names()...)
}

// Mentions reports whether some ${...} in a tree may use a name.
func (n *Node) Mentions(name string) bool {
	_, expression, _ := strings.Cut(n.Text, "${")
	return strings.Contains(expression, name) ||
		slices.ContainsFunc(n.Items, func(item *Node) bool { return item.Mentions(name) }) ||
		slices.ContainsFunc(n.Fields, func(f Field) bool { return f.Key.Mentions(name) || f.Value.Mentions(name) })
}
