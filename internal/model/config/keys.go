package config

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Key is a declared key at its place in a decoded model.
type Key struct {
	Path []string
	// Node is nil if the key was left out.
	Node *Node
	// Value is what it was decoded into.
	Value reflect.Value
	Tag   reflect.StructTag
	// Parent is the key whose value holds it.
	Parent *Key
}

func (k *Key) Name() string { return strings.Join(k.Path, ".") }

// A Wrapper is a Decoder that reads its node into another value, which declares the keys.
type Wrapper interface {
	Unwrap() any
}

// Walk visits the keys of a value that was decoded from a node, each section before the keys below it. A visit returns
// whether to go on to those. Their paths begin with a prefix.
func Walk(n *Node, decoded any, prefix []string, visit func(*Key) bool) {
	(&Key{Path: prefix, Node: n, Value: reflect.ValueOf(decoded)}).walk(visit)
}

func (k *Key) walk(visit func(*Key) bool) {
	for _, child := range k.children() {
		if visit(child) {
			child.walk(visit)
		}
	}
}

func (k *Key) children() (children []*Key) {
	v := reflect.Indirect(k.Value)
	if v.IsValid() {
		if wrapper, ok := v.Interface().(Wrapper); ok {
			v = reflect.Indirect(reflect.ValueOf(wrapper.Unwrap()))
		}
	}
	if !v.IsValid() {
		return nil
	}
	add := func(name string, n *Node, value reflect.Value, tag reflect.StructTag) {
		children = append(children, &Key{Path: append(slices.Clip(k.Path), name), Node: n, Value: value, Tag: tag, Parent: k})
	}
	_, isMap := mapValues(v.Type())
	switch {
	case isMap:
		index := Index{}
		for i := range v.Len() {
			name := v.Index(i).FieldByName("Key").Interface().(Text).Value
			add(name, index.Get(k.Node, name), v.Index(i).FieldByName("Value"), "")
		}
	case v.Kind() == reflect.Struct && (k.Node == nil || k.Node.Kind != Scalar):
		for _, d := range declarations(v.Type()) {
			add(d.name, k.Node.Get(d.name), v.FieldByIndex(d.field.Index), d.tag)
		}
	case v.Kind() != reflect.Slice || k.Node == nil || !declaresKeys(v.Type().Elem()):
	case k.Node.Kind == List:
		for i := range min(v.Len(), len(k.Node.Items)) {
			add(strconv.Itoa(i), k.Node.Items[i], v.Index(i), "")
		}
	case v.Len() == 1: // A single value stands for a list of one.
		single := *k
		single.Value = v.Index(0)
		return single.children()
	}
	return children
}

func declaresKeys(t reflect.Type) bool { return t.Kind() == reflect.Struct && len(declarations(t)) > 0 }

// TaggedPaths returns the paths of the keys, in a struct and below it, whose tag has a value. A step of * stands for
// every item of a list or entry of a mapping.
func TaggedPaths(spec any, prefix, tag, value string) []string {
	return taggedPaths(reflect.TypeOf(spec), prefix, tag, value)
}

func taggedPaths(t reflect.Type, path, tag, value string) (paths []string) {
	if values, isMap := mapValues(t); isMap {
		return taggedPaths(values, path+".*", tag, value)
	}
	switch t.Kind() {
	case reflect.Pointer:
		return taggedPaths(t.Elem(), path, tag, value)
	case reflect.Slice: // A single value may stand for a list of one.
		return append(taggedPaths(t.Elem(), path+".*", tag, value), taggedPaths(t.Elem(), path, tag, value)...)
	case reflect.Struct:
		for _, d := range declarations(t) {
			if d.tag.Get(tag) == value {
				paths = append(paths, path+"."+d.name)
			}
			paths = append(paths, taggedPaths(d.field.Type, path+"."+d.name, tag, value)...)
		}
	}
	return paths
}
