package units

import (
	"errors"
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestParse(t *testing.T) {
	bandwidth := Data.Per(Time)
	for text, want := range map[string]Quantity{
		"160 MB/s": {160e6, bandwidth}, "100Gb/s": {12.5e9, bandwidth}, "100 Gbps": {12.5e9, bandwidth},
		"100Gbit/s": {12.5e9, bandwidth}, "1 GB / s": {1e9, bandwidth}, "4 KiB": {4096, Data}, "1EB": {1e18, Data},
		"5 us": {5e-6, Time}, "5 µs": {5e-6, Time}, "5usec": {5e-6, Time}, "5\u00a0μs": {5e-6, Time},
		"27 Gflop/s": {27e9, Work.Per(Time)}, "1e9 flop": {1e9, Work}, "6 ns/B": {6e-9, Time.Per(Data)},
		"5 years": {5 * 365.25 * 86400, Time}, "2 kWh": {7.2e6, Energy}, "7.2 USD/kWh": {2e-6, Money.Per(Energy)},
		"8766 USD/kW/year": {1 / 3.6e6, Money.Per(Energy)},
		"400 W":            {400, Energy.Per(Time)}, "15%": {0.15, Number}, "010": {10, Number}, "1_000 B": {1000, Data},
	} {
		got, err := Parse(text)
		if err != nil || got.Dimension != want.Dimension {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
		testkit.Near(t, got.Value, want.Value, 1e-15, "%q", text)
		if again, err := Parse(got.String()); err != nil || again != got {
			t.Errorf("%q does not read back: %v, %v", got, again, err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"", "fast", "NaN s", "inf", "1e999 s", "1e300 EB", "1,5 us", "5 parsec", "5 B/"} {
		if q, err := Parse(text); err == nil {
			t.Errorf("%q read as %v", text, q)
		}
	}
}

func TestWrongCaseAsksWhichUnitIsMeant(t *testing.T) {
	_, err := Parse("100 gb/s")
	unknown, ok := errors.AsType[*UnknownUnitError](err)
	if !ok || !slices.Equal(unknown.Alike, []string{"GB/s", "Gb/s"}) {
		t.Errorf("got %#v", err)
	}
}

func TestFormat(t *testing.T) {
	for _, c := range [][2]string{
		{FormatSeconds(1.20525e-3), "1.205 ms"}, {FormatSeconds(999.99e-9), "1 us"}, {FormatSeconds(4000), "4000 s"},
		{Format(192000, "B"), "192 kB"}, {Bytes(4096).String(), "4 KiB"}, {Bytes(4097).String(), "4097 B"},
		{Count(1, "switch"), "1 switch"}, {Count(1234567, "switch"), "1,234,567 switches"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
