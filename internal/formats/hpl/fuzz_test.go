package hpl

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"
)

func FuzzRead(f *testing.F) {
	testkit.Fuzz(f, func(_ *testing.T, text []byte) (err error) {
		if IsInput(text) {
			_, err = ReadInput(text, "input", new(diag.Warnings))
		} else if results, unusable := ReadOutput(text, "input"); len(results) == 0 {
			err = unusable[0]
		}
		return err
	}, samples.HPLInput, samples.HPLOutput, "")
}
