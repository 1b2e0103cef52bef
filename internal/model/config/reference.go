package config

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
)

// A Shaped type says in the reference how it is written.
type Shaped interface {
	Shape() string
}

func (Text) Shape() string { return "text" }
func (Path) Shape() string { return "path" }

// Reference returns a Markdown table of the keys that a struct declares.
func Reference(spec any) string {
	var table strings.Builder
	table.WriteString("| key | value | if left out | meaning |\n|---|---|---|---|\n")
	describe(&table, "", reflect.Indirect(reflect.ValueOf(spec)).Type())
	return table.String()
}

func describe(table *strings.Builder, prefix string, t reflect.Type) {
	for _, d := range declarations(t) {
		inner, path := d.field.Type, prefix+d.name
		if help := d.tag.Get("help"); help != "" {
			value := cmp.Or(strings.ReplaceAll(d.tag.Get("oneof"), " ", ", "), noun(inner))
			if d.auto {
				value += " or auto"
			}
			if d.unlimited {
				value += " or unlimited"
			}
			absent := d.tag.Get("default")
			if d.required {
				absent = "an error"
			}
			fmt.Fprintf(table, "| `%s` | %s | %s | %s |\n", path, value, absent, help)
		}
		for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			if values, isMap := mapValues(inner); isMap {
				inner, path = values, path+".NAME"
			} else {
				inner = inner.Elem()
			}
		}
		if _, ownShape := reflect.Zero(inner).Interface().(Shaped); inner.Kind() == reflect.Struct && !ownShape {
			describe(table, path+".", inner)
		}
	}
}

func mapValues(t reflect.Type) (reflect.Type, bool) {
	if m, ok := reflect.Zero(t).Interface().(interface{ valueType() reflect.Type }); ok {
		return m.valueType(), true
	}
	return nil, false
}

func noun(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		return noun(t.Elem())
	}
	if shaped, ok := reflect.Zero(t).Interface().(Shaped); ok {
		return shaped.Shape()
	}
	_, isMap := mapValues(t)
	switch {
	case isMap || t.Kind() == reflect.Struct:
		return "mapping"
	case t.Kind() == reflect.Slice:
		return "list"
	case t.Kind() == reflect.Bool:
		return "true or false"
	}
	return cmp.Or(measures[t].noun, "text")
}
