package robustness

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"
	"github.com/cutthrough-sim/cutthrough/internal/workload/dataflow/tables"
)

const starOfFour = "cutthrough: 1\nmachine: {link: {bandwidth: 1 GB/s, latency: 1 us}, node: {speed: 1 Gflop/s}, topology: {kind: star, hosts: 4}}"

// exports gives all that was read from a file of tables, as YAML.
func exports(t *testing.T, path string) (any, error) {
	s, err := simulation.Load(t.Context(), []string{testkit.Files(t, "machine.yaml", starOfFour), path}, simulation.Options{})
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	err = tables.Exporters[".yaml"](s.Workload.(tables.Provider).Tables(), &text)
	return text.String(), err
}

func inTurn(steps ...func(string) string) func(string) string {
	return func(text string) string {
		for _, step := range steps {
			text = step(text)
		}
		return text
	}
}

// reversedFrom turns over the lines from one on, which counts from 0.
func reversedFrom(first int) func(string) string {
	return func(text string) string {
		lines := slices.Collect(strings.Lines(text))
		slices.Reverse(lines[first:])
		return strings.Join(lines, "")
	}
}

var inGerman = inTurn(rewriting(",", ";"), decimals)

func TestTablesSurviveASpreadsheet(t *testing.T) {
	want, err := exports(t, testkit.Files(t, "clean.csv", samples.Tables))
	if err != nil {
		t.Fatal(err)
	}
	for way, rewrite := range map[string]func(string) string{
		"German":                   inGerman,
		"German with thousands":    inTurn(inGerman, rewriting(";64000;", ";64.000;", ";1500;", ";1.500;")),
		"thousands in quotes":      rewriting(",64000,", `,"64,000",`, ",1500,", `,"1,500",`),
		"Unicode text":             inTurn(rewriting(",", "\t", "\n", "\r\n"), encodedIn(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))),
		"Excel's separator line":   inTurn(inGerman, rewriting("^", "sep=;\n")),
		"all in quotes":            rewriting(`[^,\n]+`, `"$0"`),
		"two decimals":             rewriting(`(?m),(\d+)(,|$)`, ",$1.00$2", `(?m),(\d+)(,|$)`, ",$1.00$2"),
		"scientific, with no loss": rewriting(",64000,", ",6.4000E+04,"),
		"sorted":                   reversedFrom(1),
		"added columns":            rewriting("^", "Checked by,", "\nn", "\nme,n", "format\n", "format,Note\n", "2\n", "2,\"a, b\"\n"),
		"empty rows and cells":     rewriting("\n", ",,,\n,,,,,\n"),
		"a total":                  rewriting("$", "Total,,,,,195000\n"),
		"headings in words":        rewriting("size_bytes", "Size (bytes)", "dest_index", "Dest. index"),
		"apostrophes":              rewriting(",n2,", ",'n2,", ",1,n1,", ",'1,n1,", "0x7", "'0x7"),
		"a decimal address":        rewriting("0x70100000", "1880096768"),
		"sizes with units":         rewriting(",64000,", ",64 kB,"),
		"a copy in another unit":   rewriting(`(0x70100000.*)25 us`, "${1}25000 ns"),
		"settings given once":      rewriting(`(0x70100000.*)80 MB/s,25 us,,,9 ms`, "$1,,,,"),
		"a gap in transmit order":  rewriting("left,transmit,1", "left,transmit,7"),
	} {
		text := rewrite(samples.Tables)
		if got, err := exports(t, testkit.Files(t, "tables.csv", text)); err != nil || got != want || text == samples.Tables {
			t.Errorf("%s: got %v, %v from\n%s", way, got, err, text)
		}
	}
}

func TestDamagedTablesAreRefusedWithTheLineAndTheCause(t *testing.T) {
	for _, c := range []struct {
		rewrite     func(string) string
		line, cause string
	}{
		{rewriting(",64000,1,", ",1.23457E+11,1,"), "2", "drops the last digits"},
		{inTurn(rewriting("0x70100000", "1.88E+09"), inGerman), "7", "drops the last digits"},
		{rewriting(",", "\t", "\t64000\t", "\t64.000\t", "\t1500\t", "\t2.000\t"), "2", "may be a decimal point or separate thousands"},
		{inTurn(rewriting(",", ";"), rewriting(`1\.5 Mflop`, "1.500 Mflop")), "4", "may be a decimal point or separate thousands"},
		{rewriting(",1,n1,", ",03-Jan,n1,"), "2", "made a date"},
		{rewriting(",1,n1,", `,"1,0",n1,`), "2", "is not a route"},
		{rewriting(",1500,2,n2", ",#REF!,2,n2"), "5", `size_bytes "#REF!" is not a number`},
		{rewriting("80 MB/s", "80"), "6", "needs a unit"},
		{rewriting(`(0x70100000.*)80 MB/s`, "${1}90 MB/s"), "7", `rate has "90 MB/s" here, but "80 MB/s" in line 6`},
		{rewriting(`(0x70100000.*)9 ms`, "${1}8 ms"), "7", `deadline has "8 ms" here, but "9 ms" in line 2`},
		{rewriting("sum,receive,1", "add,receive,1"), "7", `stage has "add" here`},
		{rewriting("sum,receive,1", "sum,receive,2"), "7", "without gaps"},
		{rewriting("left,transmit,1", "left,transmit,0"), "3", "index 0 twice, first in line 2"},
		{rewriting("sum,receive,1", "sum,recieve,1"), "7", `"receive"`},
		{rewriting("sum,receive,1", "sum,,1"), "7", "unknown table"},
		{rewriting("\nn0,left,transmit,1", "\n,left,transmit,1"), "3", "has no host"},
		{rewriting("0x70100000,1500,", "0x70100000,1500,3"), "7", "route has no effect"},
		{rewriting(",1,n1,", ",,,"), "2", "neither a route nor a receiver"},
		{rewriting(",80 MB/s,25 us,,,9 ms,2\n$", ",80 M"), "7", "cut short"},
		{rewriting(`n0,left,transmit,1.*`, "n0;left;transmit;1;0x40000000;64000"), "3", "cells may have moved"},
		{rewriting(",2 ms,", ",,"), "2", "a value under every"},
		{rewriting(",work,", ",wrok,"), "1", "the column work is missing"},
		{rewriting(",2\n", ",3\n"), "2", "later release"},
		{reversedFrom(0), "1", "above the header"},
		{rewriting(`(?s)\n.*`, "\n"), "1", "no entry follows"},
		// The tables' own checks.
		{rewriting(",1500,2,n2", ",1400,2,n2"), "5", "sizes disagree"},
		{rewriting("0x70100000", "0x70000100"), "7", "overlap"},
		{rewriting(",1,n1,", ",3,n1,"), "2", "ends at n3"},
		{rewriting(",1,n1,", ",1,m1,"), "2", "m1"},
		{rewriting(`n2,sum,receive,1.*\n`, ""), "5", "out of range"},
		{rewriting(`n2,sum.*\n`, ""), "3", "out of range"},
		{rewriting(",n1,0,0,1,", ",n1,0,1,1,"), "2", "turn 1 is out of range"},
	} {
		_, err := exports(t, testkit.Files(t, "tables.csv", c.rewrite(samples.Tables)))
		if !errors.Is(err, cutthrough.ErrInput) {
			t.Errorf("for %q: got %v", c.cause, err)
			continue
		}
		testkit.ErrorHas(t, err, "tables.csv:"+c.line+": ", c.cause)
	}
}

func TestTablesOfAnEarlierReleaseAreRefusedWithTheStepToTake(t *testing.T) {
	_, err := e2e.Try(t, nil, "hpsc", testkit.Data("release-13e472e/tables.csv"))
	testkit.ErrorHas(t, err, "tables.csv:1: ", "earlier release", "cutthrough tables MODEL -o")
}

func TestTablesInCSVReplaceEarlierTablesWhole(t *testing.T) {
	earlier := testkit.Files(t, "earlier.yaml", starOfFour+"\nworkload: {kind: tables, hosts: {n3: {source: {}, transmit: {size: 1 kB, to: n0}}}}")
	if result := e2e.Run(t, nil, earlier, testkit.Files(t, "tables.csv", samples.Tables)); result.Messages != 12 {
		t.Errorf("%d messages were sent, but 4 blocks go through 3 entries", result.Messages)
	}
}

func TestTwoFilesOfTablesAreRefused(t *testing.T) {
	_, err := e2e.Try(t, nil, "fat-tree", testkit.Files(t, "a.csv", samples.Tables), testkit.Files(t, "b.csv", samples.Tables))
	testkit.ErrorHas(t, err, "only one workload", "cutthrough diff")
}
