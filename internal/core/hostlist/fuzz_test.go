package hostlist

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func FuzzExpand(f *testing.F) {
	testkit.Fuzz(f, func(t *testing.T, text []byte) error {
		testkit.SkipLargeRanges(t, text)
		if names, err := Expand(string(text)); err == nil && (len(names) == 0 || len(names) != Count(string(text))) {
			t.Errorf("%q stands for %d names", text, len(names))
		}
		return nil
	}, "a", "s[1-3,0]:2", "n[08-10], b[1-0]/n[0-1]", "n[0-99999999999]")
}
