package space

import (
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"a, b ,a":                        "a|b",
		"[1,2],{a: 1, b: [2,3]}":         "[1,2]|{a: 1, b: [2,3]}",
		`"a,\",b",'it''s,',it's,c`:       `"a,\",b"|'it''s,'|it's|c`,
		`${max(a,b)},{k: "},"}`:          `${max(a,b)}|{k: "},"}`,
		"../a,a..b,'1..3',x=y":           "../a|a..b|'1..3'|x=y",
		"2024/../8.yaml":                 "2024/../8.yaml",
		"1..3,3..12:x2":                  "1|2|3|6|12",
		"-0.3..0.3:0.1":                  "-0.3|-0.2|-0.1|0|0.1|0.2|0.3",
		"1..10:4":                        "1|5|9",
		"1KiB..1MiB:x32":                 "1KiB|32KiB|1024KiB",
		"500 ns..1.5us:0.5us":            "500 ns|1000 ns|1500 ns",
		"0..20ns:10ns":                   "0ns|10ns|20ns",
		"100Gb/s..50GB/s:*2":             "100Gb/s|200Gb/s|400Gb/s",
		"1e-3..1:x10":                    "0.001|0.01|0.1|1",
		"10%..30%:10%":                   "10%|20%|30%",
		"20000000000001..20000000000002": "20000000000001|20000000000002",
	} {
		key, err := ParseKey("k=" + text)
		if got := strings.Join(key.Values, "|"); err != nil || got != want {
			t.Errorf("%s gives %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"k":                         "KEY=A,B,C",
		"=1":                        "KEY=A,B,C",
		"k=1,,2":                    "empty",
		"k=[1,2":                    "not closed",
		`k="a\`:                     "not closed",
		"k=1..x":                    "not a quantity",
		"k=25Gbs..100Gbs:x2":        `start "25Gbs" has the unknown unit`,
		"k=1...5":                   "not a quantity",
		"k=5..1":                    "below its start",
		"k=1ns..9ns":                "leave out its step",
		"k=1ns..9B:1ns":             "one kind",
		"k=1ns..9ns:2":              "same kind",
		"k=1..9:0":                  "above zero",
		"k=1..9:x1":                 "factor above 1",
		"k=0..9:x2":                 "start above 0",
		"k=1..1e9":                  "limit",
		"seed=1.5":                  "whole number",
		"network=flow":              "--network fixes",
		"size=1 params.size=2":      "twice",
		"machine.a.b=1 machine.a=2": "would replace",
		"k=\xff":                    "UTF-8",
	} {
		_, err := New(Run{Inputs: []string{"m"}, Network: "flow"}, []string{"size"}, strings.Fields(text))
		testkit.ErrorHas(t, err, want)
	}
}

func TestCommands(t *testing.T) {
	for _, c := range []struct{ inputs, params, varied, want string }{
		{"w", "", "n=1 machine=m seed=0 network=flow", "m w --set n=1 --network flow --seed 0"},
		{"m", "", `workload=w input="a,b"`, "m w a,b"},
		{"m", "", "workload={kind:fft}", "m --set 'workload={kind:fft}'"},
		{"a {machine} t/{app}/i", "", "machine=m app=cg", "a m t/cg/i"},
		{"m", "seed input", "seed=2 input=x", "m --set seed=2 --set input=x"},
		{"", "", "machine=-m n=1", "--set n=1 -- -m"},
	} {
		s, err := New(Run{Inputs: strings.Fields(c.inputs)}, strings.Fields(c.params), strings.Fields(c.varied))
		if err != nil {
			t.Fatal(err)
		}
		if got := s.Run(make([]int, len(s.Keys))).Command(); got != "cutthrough run "+c.want {
			t.Errorf("%v gives %s", c, got)
		}
	}
}
