package units

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func FuzzParse(f *testing.F) {
	testkit.Fuzz(f, func(t *testing.T, text []byte) error {
		q, err := Parse(string(text))
		if again, errAgain := Parse(q.String()); err == nil && (errAgain != nil || again != q) {
			t.Errorf("%q is %v, which reads back as %v, %v", text, q, again, errAgain)
		}
		return nil
	}, "100 Gbps", "12.5 GB/s", "5 µs", "1e9 flop", "6 ns/B", "-1_000.5e-3 KiB", "15%", "100 gb/s", "1,5 s", "0B/W")
}
