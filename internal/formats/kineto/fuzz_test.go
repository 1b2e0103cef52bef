package kineto

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/gputraces"
)

func FuzzRead(f *testing.F) {
	save := testkit.Scratch(f)
	testkit.Fuzz(f, func(t *testing.T, text []byte) error {
		IsProfile(text)
		trace, err := Read(t.Context(), save(t, text), diag.Pos{File: "model"}, new(diag.Warnings))
		if err == nil {
			trace.Summary()
		}
		return err
	}, gputraces.DataParallel(0, 2, 100).String(), withRecordedWaits().String(), oldTrace(`"Input Dims": [[10, 20]], "Input type": ["c10::Half"]`).String())
}
