package loader

import (
	"bytes"
	"regexp"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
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
