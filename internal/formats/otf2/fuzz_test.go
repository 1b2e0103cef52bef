package otf2

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func FuzzParse(f *testing.F) {
	testkit.Fuzz(f, func(t *testing.T, text []byte) error {
		r, err := parse(t, string(text))
		if err == nil {
			_, err = r.Summary()
		}
		return err
	}, messages, overlapping, sourceless, among("ALLTOALLV", [6]int{10, 0, 100, 30, 10, 90}), among("ALLGATHERV", [6]int{2, 6, 4, 5, 8, 3}))
}
