package loader

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/tablescsv"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"
)

// FuzzModel takes a text as a model and as a setting, through YAML, ${...} and the keys' checks.
func FuzzModel(f *testing.F) {
	// Starlark does not bound the memory of one step, such as a list times a million.
	hungry := regexp.MustCompile(`(?s)\$\{.*(\d{4}|0[xX]|<<|\de\d)`)
	testkit.Fuzz(f, func(t *testing.T, text []byte) error {
		testkit.SkipLargeRanges(t, text)
		if hungry.Match(text) {
			t.Skip("an expression may be very large")
		}
		tree, err := readModel(text, "input", new(diag.Warnings))
		if err != nil && !bytes.Contains(text, []byte("\n")) {
			tree, _ = readModel([]byte(samples.Model), "input", nil)
			tree, err = Apply(tree, []string{string(text)})
		}
		if err == nil {
			_, err = model.Decode(t.Context(), tree, topology.Kinds())
		}
		return err
	}, samples.Model, samples.JSON, "machine.topology.cables.2.latency=${1 us + size / 2 GB/s}", `machine.topology.switches.*=8`,
		"cutthrough: 1\nparams: {a: [1, 2], b: {<<: {c: 3}}}\nseed: ${a[1] * b['c']}\n")
}

func FuzzTables(f *testing.F) {
	testkit.Fuzz(f, func(_ *testing.T, text []byte) error {
		tablescsv.Recognises(text)
		_, err := tablescsv.Read(text, "input", new(diag.Warnings))
		return err
	}, samples.Tables, strings.NewReplacer(",", ";", ".", ",", "left", `'=a\u{20}`, "64000", "6,4000E+04").Replace(samples.Tables),
		"host,stage,table,index,address,size_bytes,route,to,dest_index,turn,turns\na,,transmit,0,,8,1,b,0,0,1\n")
}
