package config

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func mustParse(t *testing.T, text string) *Node {
	t.Helper()
	tree, err := Parse([]byte(text), "f.yaml", "dir")
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func show(n *Node) string {
	var parts []string
	for _, item := range n.Items {
		parts = append(parts, show(item))
	}
	for _, field := range n.Fields {
		parts = append(parts, field.Key.Text+":"+show(field.Value))
	}
	if n.Kind == Scalar {
		return n.Text
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func TestMergeGoesKeyByKeyAndListsReplace(t *testing.T) {
	earlier := mustParse(t, "{a: {x: 1, y: 2}, l: [1, 2]}")
	merged := Merge(earlier, mustParse(t, "{a: {y: 3, z: 4}, l: [5]}"))
	if got := show(merged) + show(earlier); got != "(a:(x:1 y:3 z:4) l:(5))(a:(x:1 y:2) l:(1 2))" {
		t.Error(got)
	}
}

func TestAnchorsAndMergeKeys(t *testing.T) {
	if got := show(mustParse(t, "{a: &base {x: 1, y: 2}, b: {<<: *base, y: 3}}").Get("b")); got != "(y:3 x:1)" {
		t.Error(got)
	}
}

func TestSettings(t *testing.T) {
	tree := mustParse(t, "{s: [{name: a, v: 1}, {name: b, v: 2}], m: {x: 1}, n0.site: {v: 1}}")
	for setting, want := range map[string]string{
		"s.b.v=9": "(name:b v:9)", "s.0.v=9": "(name:a v:9)", "m={y: 2}": "m:(y:2)", "m.y.z=a=b": "m:(x:1 y:(z:a=b))",
		`m."a.b=c".v=3`: "a.b=c:(v:3)", "n0.site.v=2": "n0.site:(v:2)", "s.c.v=1": `s has no item "c"`, "m.x.y=1": "single value", "m": "KEY=VALUE", "m=[": "not valid YAML",
	} {
		s, err := ParseSetting(setting)
		changed := tree
		if err == nil {
			changed, err = s.Apply(tree)
		}
		if got := fmt.Sprint(err); err == nil && !strings.Contains(show(changed), want) || err != nil && !strings.Contains(got, want) {
			t.Errorf("%s: got %v, %v", setting, changed, err)
		}
	}
}

func evaluate(t *testing.T, value string) (*Node, error) {
	tree := mustParse(t, "params:\n  n: 4\n  size: 4 KiB\n  twice: ${2 * size}\n  rate: 1 GB/s\n  shape: [2, 3]\n"+
		"  loop: ${back + 1}\n  back: ${loop}\nvalue: "+value)
	return NewScope(t.Context(), tree.Get("params")).Evaluate(tree.Get("value"))
}

func TestExpressions(t *testing.T) {
	for value, want := range map[string]string{
		"${size}": "4 KiB", "${twice + 1 B}": "8193 B", "${size / rate}": "4.096e-06 s", "${size / 1 KiB}": "4",
		"n[0-${n - 1}]": "n[0-3]", "${n / 2} MB/s": "2 MB/s", "${max(size, 1kB)}": "4096 B", "${8 kB/n}": "2000 B",
		"${shape}": "(2 3)", "${shape[0] * shape[1]}": "6", "${[n] * 2}": "(4 4)", "${ceil(sqrt(n + 1))}": "3",
		`${"1 s" if size > 1 kB else "b"}`: "1 s", `{"h${n}": x}`: "(h4:x)", "${1e3}": "1000",
	} {
		if got, err := evaluate(t, value); err != nil || show(got) != want {
			t.Errorf("%s: got %v, %v", value, got, err)
		}
	}
	for value, want := range map[string]string{
		"${sise}": `did you mean "size"`, "${size + rate}": "different units", "${size + 1}": "different units",
		"${loop}": "loop -> back -> loop", "${1 +}": "cannot compute", "${size": "not closed", "${size / 0}": "by zero",
		"x${shape}": "part of a text", "${[0 for i in range(1000000000)]}": "limit of 1000000 steps", "${1e308 * 10}": "not finite",
	} {
		_, err := evaluate(t, value)
		testkit.ErrorHas(t, err, "f.yaml:", want)
	}
}

type sample struct {
	Delay  sim.Time        `key:"delay" default:"5 ns"`
	Size   units.Bytes     `key:"size,positive,auto"`
	Rate   units.Bandwidth `key:"rate"`
	Count  int             `key:"count" max:"100"`
	Mode   string          `key:"mode" oneof:"fast slow"`
	Limit  *int64          `key:"limit"`
	Levels []int           `key:"levels"`
}

func TestDecode(t *testing.T) {
	var got sample
	err := Decode(mustParse(t, "{size: auto, rate: 8 Gb/s, count: 010, limit: 0x10, levels: 3, mode: null}"), "s", &got)
	if want := (sample{5000, 0, 1e9, 10, "", new(int64(16)), []int{3}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	var path Path
	if err := Decode(mustParse(t, "../x"), "p", &path); err != nil || path.Value != filepath.Join("dir", "..", "x") {
		t.Errorf("got %v, %v", path, err)
	}
}

func TestBadDocumentsAreRefusedWithTheirPlace(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		laughs += fmt.Sprintf("a%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for text, want := range map[string]string{
		"rate: 100": `f.yaml:1:7: rate "100" needs a unit`, "rate: 5 us": "is not a bandwidth", "rate: 1 gb/s": "GB/s or Gb/s",
		"delay: -1 ns": "negative", "delay: 0.1 ps": "tick", "delay: .nan": "not a number", "delay: 1,5 us": "comma", "delay:": "no value",
		"size: 0": "above zero", "size: 0.5 B": "not whole", "size: 1 EB": "too large", "count: 4.7": "not whole", "count: 101": "too large",
		"count: [1]": "single value", "limit: 9223372036854775808": "too large", "mode: fsat": `did you mean "fast"`,
		"\ndelai: 0": `f.yaml:2:1: unknown key "delai"`, "count: 1\ncount: 2": "twice", "[1]": "must be a mapping",
		"levels: [n[0-3]]": "put quotes", "a: {size: 1,5 kB}": `"1,5 kB" has a comma`, "a: 1\n```\nb": "Markdown fence", "{size: “1 kB”}": "word processor",
		"a:\n  b:\n\tc: 1": "not tabs", "a:\n\tb: 1": "not tabs", "count: 1\n---\ncount: 2": "second YAML document",
		"a: &a [*a]": "f.yaml:1", laughs: "aliases",
	} {
		tree, err := Parse([]byte(text), "f.yaml", "")
		if err == nil {
			err = Decode(tree, "s", new(sample))
		}
		testkit.ErrorHas(t, err, "f.yaml:", want)
	}
}
