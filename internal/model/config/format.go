package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// Format writes a tree as YAML.
func Format(n *Node) (string, error) {
	text, err := yaml.Dump(toYAML(n), yaml.WithLineWidth(-1))
	return string(text), err
}

// Inline writes a list or a mapping as one line of YAML.
func Inline(n *Node) string {
	tree := toYAML(n)
	tree.Style = yaml.FlowStyle
	text, _ := yaml.Dump(tree, yaml.WithLineWidth(-1), yaml.WithQuotePreference(yaml.QuoteDouble)) // Any tree of texts can be written.
	return strings.TrimSpace(string(text))
}

func toYAML(n *Node) *yaml.Node {
	out := &yaml.Node{Kind: [...]yaml.Kind{Scalar: yaml.ScalarNode, List: yaml.SequenceNode, Mapping: yaml.MappingNode, Null: yaml.ScalarNode, Blank: yaml.MappingNode}[n.Kind]}
	isFlat := true
	add := func(child *Node) {
		isShort := child.Kind == Scalar && len(child.Text) < 20 || child.Kind == List && len(child.Items) <= 2 && len(n.Fields) == 1 && toYAML(child).Style == yaml.FlowStyle
		out.Content, isFlat = append(out.Content, toYAML(child)), isFlat && isShort && child.Comment == ""
	}
	for _, item := range n.Items {
		add(item)
	}
	for _, field := range n.Fields {
		if field.Value.Kind != Null || field.Value.Comment != "" {
			add(field.Key)
			add(field.Value)
			// A comment goes at the end of the key's line, which for a block is before its value.
			key, value := out.Content[len(out.Content)-2], out.Content[len(out.Content)-1]
			if value.Kind == yaml.ScalarNode || value.Style == yaml.FlowStyle {
				key = value
			}
			key.LineComment = diag.Printable(field.Value.Comment)
		}
	}
	switch {
	case n.Kind == Null:
		out.Value = "null"
	case n.Kind == Scalar:
		out.Value = n.Text
		if slices.Contains([]string{"", "~", "null"}, strings.ToLower(n.Text)) {
			out.Style = yaml.DoubleQuotedStyle
		}
	case isFlat:
		out.Style = yaml.FlowStyle
	}
	return out
}
