package config

import (
	"cmp"
	"slices"

	"go.starlark.net/syntax"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// WarnOfUnreadParams names the params that a script never asks for. It says nothing if the script computes their names.
func (p *Program) WarnOfUnreadParams(params *Node, warnings *diag.Warnings) {
	read, isComplete := p.literalUses("params", keyOfParams)
	if params == nil || !isComplete {
		return
	}
	read = slices.Compact(slices.Sorted(slices.Values(read)))
	for _, field := range params.Fields {
		if name := field.Key.Text; field.Value.Kind != Null && !slices.Contains(read, name) {
			warnings.Ignore(field.Value.Pos, "params."+name, "the script never reads it; it reads "+cmp.Or(diag.List(read, 8), "none"))
		}
	}
}

// literalUses returns the literal texts with which a script uses a name, and whether it uses the name in no other way.
// argumentOf returns the argument of a use, and nil for any other node.
func (p *Program) literalUses(name string, argumentOf func(syntax.Node) syntax.Expr) (texts []string, isComplete bool) {
	uses := 0
	syntax.Walk(p.syntax, func(n syntax.Node) bool {
		if literal, ok := argumentOf(n).(*syntax.Literal); ok && literal.Token == syntax.STRING {
			texts = append(texts, literal.Value.(string))
		} else if isNamed(n, name) {
			uses++
		}
		return true
	})
	return texts, uses <= len(texts)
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
func (p *Program) FirstArguments(function string) []string {
	texts, isComplete := p.literalUses(function, func(n syntax.Node) syntax.Expr {
		if call, ok := n.(*syntax.CallExpr); ok && isNamed(call.Fn, function) && len(call.Args) > 0 {
			return call.Args[0]
		}
		return nil
	})
	if !isComplete {
		return append(texts, "*")
	}
	return texts
}
