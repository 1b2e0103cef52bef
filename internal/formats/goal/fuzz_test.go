package goal

import (
	"regexp"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"
)

func FuzzRead(f *testing.F) {
	save, manyRanks := testkit.Scratch(f), regexp.MustCompile(`(?i)num_ranks\s+\d{5,7}\b`)
	testkit.Fuzz(f, func(t *testing.T, text []byte) error {
		if manyRanks.Match(text) {
			t.Skip("it has very many ranks")
		}
		_, err := Read(t.Context(), save(t, text), diag.Pos{File: "model"}, new(diag.Warnings))
		return err
	}, samples.Schedule, "num_ranks 1\nrank 0 {\na_long_label: calc 1\nb: calc 2\nb requires a_long_label\na_long_label requires b\n}")
}
