package models

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
)

// Absurd holds values that may be given to any key.
var Absurd = strings.Split(`null|{}|[]|[[]]|[null]|{a: }|""|0|1|2|3|-1|0.5|1e30|auto|true|n0|a|"n[0-1]"|[0]|[1, 1]|1 B|3 B|1 PiB|1 ps|1 us|1 h|300 h|`+
	`1e-9 B/s|1 kB/s|1e23 B/s|1e30 flop|1e-20 flop/s|1 m|"${1}"|star|torus|round-robin|broadcast|random|mapper|tables|stop-go`, "|")

// extremes are given in a key's own unit.
var extremes = strings.Fields("0 -1 1e-320 1e-30 1e-9 0.001 0.999999 1 65 1000 1e9 2147483647 1e15 1e23 1e300")

var schema = sync.OnceValue(simulation.Schema)

// A key is a path, as --set names it, and what its declaration allows.
type key struct {
	path string
	config.Schema
	// hasParent is set if the model has the mapping that holds it, and so whatever else that requires.
	hasParent bool
}

// change sets a few declared keys to values that they take, and in some models one or two to absurd ones.
func (d *drawing) change() {
	tree, err := config.Parse([]byte(d.Files[Name]), Name, "")
	if err != nil {
		panic(err)
	}
	keys := slices.DeleteFunc(keysOf(schema(), tree, ""), func(k key) bool { return k.path == "network" })
	near := slices.DeleteFunc(slices.Clone(keys), func(k key) bool { return !k.hasParent })
	// The workload has few of the keys, and much of the code.
	ofWorkload := slices.DeleteFunc(slices.Clone(near), func(k key) bool { return !strings.HasPrefix(k.path, "workload") })
	for range d.between(0, 3) {
		if k := pick(d, pick(d, near, near, ofWorkload)...); len(k.choices()) > 0 {
			d.Set = append(d.Set, k.path+"="+pick(d, k.choices()...))
		}
	}
	d.IsAbsurd = d.IntN(8) < 3
	if !d.IsAbsurd {
		return
	}
	for range pick(d, 1, 1, 2) {
		k, value := pick(d, pick(d, keys, near, near, ofWorkload)...), pick(d, Absurd...)
		if _, isNumber := k.Schema["minimum"]; isNumber && !d.oneIn(5) {
			value = pick(d, extremes...) + k.unit()
		}
		d.Set = append(d.Set, k.path+"="+value)
	}
}

// keysOf lists the keys beneath a place in a tree, which may be nil.
func keysOf(s config.Schema, n *config.Node, prefix string) (keys []key) {
	visit := func(step string, s config.Schema, child *config.Node) {
		keys = append(append(keys, key{prefix + step, s, n != nil && n.Kind != config.Scalar}), keysOf(s, child, prefix+step+".")...)
	}
	if s["$ref"] != nil {
		s = schema()["definitions"].(config.Schema)["workload"].(config.Schema)
	}
	properties, _ := s["properties"].(config.Schema)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if name != "kind" {
			visit(name, properties[name].(config.Schema), n.Get(name))
		}
	}
	if n == nil {
		return keys
	}
	if values, ok := s["additionalProperties"].(config.Schema); ok {
		for _, field := range n.Fields {
			visit(config.Step(field.Key.Text), values, field.Value)
		}
	}
	if forms, ok := s["anyOf"].([]config.Schema); ok && forms[0]["items"] != nil {
		for i, item := range n.Items {
			visit(strconv.Itoa(i), forms[1], item)
		}
	}
	cases, _ := s["allOf"].([]config.Schema)
	for _, c := range cases {
		if condition, ok := c["if"].(config.Schema); !ok {
			keys = append(keys, keysOf(c, n, prefix)...)
		} else if condition["properties"].(config.Schema)["kind"].(config.Schema)["const"] == n.Get("kind").Text {
			keys = append(keys, keysOf(c["then"].(config.Schema), n, prefix)...)
		}
	}
	return keys
}

// choices lists ordinary values, as far as the declaration tells of any.
func (k key) choices() []string {
	forms, _ := k.Schema["anyOf"].([]config.Schema)
	types, _ := k.Schema["type"].([]string)
	switch {
	case forms != nil && forms[0]["enum"] != nil:
		return forms[0]["enum"].([]string)
	case types != nil && types[0] == "boolean":
		return []string{"true", "false"}
	case k.Schema["default"] != nil && k.Schema["default"] != "0" && k.unit() == "" && k.Schema["minimum"] != nil:
		return []string{"1", "2", "3"}
	}
	return nil
}

func (k key) unit() string {
	if examples, ok := k.Schema["examples"].([]string); ok {
		return strings.TrimPrefix(examples[0], "10")
	}
	return ""
}
