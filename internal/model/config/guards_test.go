package config

import (
	"fmt"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// spent leaves 10,000 of the steps of a top level, beside those that make the first line below.
const spent = "any(range(1, 49927500)); "

func TestWhatWouldExhaustMemoryOrTimeIsRefusedAtItsLine(t *testing.T) {
	const items, bits, steps = "limit of 16777216 items", "limit of 65536 bits", "limit of 50000000 steps"
	for line, want := range map[string]string{
		"[0] * 10**9":                           "has no **",
		"[0] * 1000000000":                      items,
		"1000000000 * (0,)":                     items,
		"'x' * 1000000000":                      items,
		"x = [0]; x *= 1000000000":              items,
		"x = {1: [0]}; x[1] *= 1000000000":      items,
		"x = []; x += range(100000000000)":      items,
		"[].extend(range(100000000000))":        items,
		"getattr([], 'extend')(range(1 << 40))": items,
		"set().union(range(100000000000))":      items,
		"list(range(1000000000))":               items,
		"sorted(iterable=range(1000000000))":    items,
		"zip(range(1 << 40), range(1 << 40))":   items,
		"max(*range(1000000000))":               items,
		"list((text * 100).codepoints())":       items,
		"text.join([''] * 10000)":               items,
		"''.join([text] * 10000)":               items,
		"text.replace('x', text)":               items,
		"(text * 100).split('x')":               items,
		"('{0}' * 10000).format(text)":          items,
		"('%(a)s' * 10000) % {'a': text}":       items,
		"str([[[0] * 1000] * 1000] * 1000)":     items,
		"x = []; x.append(x); print(x)":         items,
		"def f(x=[0] * 1000000000): pass":       items,
		"(lambda: {1: [0] * 1000000000})()":     items,
		"while True: some = some + some":        items,
		"x = [0] * 9000000; x += x":             items,
		"x = [0] * 9000000; x.extend(x)":        items,
		"while True: text += text":              items,
		"('%s' * 999) % ((text,) * 999)":        items,
		"while True: n = n * n":                 bits,
		"while True: n *= n":                    bits,
		"while True: n <<= 500":                 bits,
		"while True: n += n":                    bits,
		"int('9' * 10000000)":                   steps,
		"max(range(100000000000))":              steps,
		spent + "x = [0] * 100000":              steps,
		spent + "x = text[::-1]":                steps,
		"all(range(1, 100000000000))":           steps,
	} {
		_, err := LoadText("f.star", "some, text, n = [0], 'x' * 1000000, 3\n"+line, nil, nil)
		if err == nil || !strings.HasPrefix(err.Error(), "f.star:2:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestGuardsChangeNoResult(t *testing.T) {
	const script = `
calls = []
def index(i):
    calls.append(i)
    return i
def f(a, b=[1] + [2], *rest, **named):
    return a, b, rest, named
def g():
    rows, n = [[0] * 2 for _ in range(2)], 1
    alias = rows[1]
    rows[index(1)] += [index(5) * 2]
    rows[index(0)][index(1)] += index(7)
    (n) += n
    n <<= n
    [rows[0][0], (alias[0], n)] = n, (n * n, n % 3)
    for rows[0][1] in range(3, 5): pass
    return rows, alias, n
table = {"a": 1}
same = table
table |= {"b": 2}
table["a"] *= table["b"] + 1
text = "%s-%d" % ("a" + "b", 3) + "{}{x}".format(1, x=2) + ",".join("a b".split()).replace("a", "c")[::-1]
items = list(range(6))
taken = items.pop(), items.pop(0), items.remove(2), items.insert(0, 9), items.extend((7,))
results = [g(), f(k=1 + 2, *items), f(1), sorted(items, key=lambda i: -i * i, reverse=True), zip(range(1 << 40), "ab".elems()),
    len(range(1 << 40)[5:]), max(1, 2), {k + k: v for k, v in table.items() if v * v > 1}, (1 << 100) * 3, 0.5 * 3, [1] * -1, str(set([1]) | set([2]))]
`
	options := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}
	want, err := starlark.ExecFileOptions(options, new(starlark.Thread), "f.star", script, nil)
	if err != nil {
		t.Fatal(err)
	}
	program, err := LoadText("f.star", script, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range want {
		if got := program.globals[name]; fmt.Sprint(got) != value.String() {
			t.Errorf("%s is %v, want %v", name, got, value)
		}
	}
}

func TestGuardsTakeNoStepsOfTheirOwn(t *testing.T) {
	// Each turn of the loop takes 10 of the 10,000 steps that are left.
	const loop = "any(range(49990000))\nfor i in range(%d): i * i"
	if _, err := LoadText("f.star", fmt.Sprintf(loop, 990), nil, nil); err != nil {
		t.Error(err)
	}
	_, err := LoadText("f.star", fmt.Sprintf(loop, 1010), nil, nil)
	testkit.ErrorHas(t, err, "f.star:2:", "limit of 50000000 steps")
}
