package config

import (
	"cmp"
	"slices"

	"go.starlark.net/syntax"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// WarnOfUnreadParams names the params that a script never asks for. It says nothing if the script computes their names.
func (p *Program) WarnOfUnreadParams(params *Node, warnings *diag.Warnings) {
	var read []string
	uses := 0
	syntax.Walk(p.syntax, func(n syntax.Node) bool {
		if key, ok := keyOfParams(n).(*syntax.Literal); ok && key.Token == syntax.STRING {
			read = append(read, key.Value.(string))
		} else if isNamed(n, "params") {
			uses++
		}
		return true
	})
	if params == nil || uses > len(read) {
		return
	}
	read = slices.Compact(slices.Sorted(slices.Values(read)))
	for _, field := range params.Fields {
		if name := field.Key.Text; field.Value.Kind != Null && !slices.Contains(read, name) {
			warnings.Ignore(field.Value.Pos, "params."+name, "the script never reads it; it reads "+cmp.Or(diag.List(read, 8), "none"))
		}
	}
}

// keyOfParams returns the key in params[key], params.get(key) or key in params, and otherwise nil.
func keyOfParams(n syntax.Node) syntax.Expr {
	switch e := n.(type) {
	case *syntax.IndexExpr:
		if isNamed(e.X, "params") {
			return e.Y
		}
	case *syntax.CallExpr:
		if method, ok := e.Fn.(*syntax.DotExpr); ok && isNamed(method.X, "params") && method.Name.Name == "get" && len(e.Args) > 0 {
			return e.Args[0]
		}
	case *syntax.BinaryExpr:
		if (e.Op == syntax.IN || e.Op == syntax.NOT_IN) && isNamed(e.Y, "params") {
			return e.X
		}
	}
	return nil
}

func isNamed(n syntax.Node, name string) bool {
	id, ok := n.(*syntax.Ident)
	return ok && id.Name == name
}

// FirstArguments returns the texts that a script gives first to a function, and "*" if it may compute any.
func (p *Program) FirstArguments(function string) (texts []string) {
	uses := 0
	syntax.Walk(p.syntax, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.CallExpr); ok && isNamed(call.Fn, function) && len(call.Args) > 0 {
			if text, ok := call.Args[0].(*syntax.Literal); ok && text.Token == syntax.STRING {
				texts = append(texts, text.Value.(string))
			}
		} else if isNamed(n, function) {
			uses++
		}
		return true
	})
	if uses > len(texts) {
		return append(texts, "*")
	}
	return texts
}
