package cli

import (
	"strings"
	"testing"
)

func TestAForecastWarnsOnceOfHoursAndOfMemory(t *testing.T) {
	for name, test := range map[string]struct {
		at   func(second float64) reading
		want string
	}{
		"ten minutes":         {func(s float64) reading { return reading{s / 600, 1e8} }, ""},
		"five hours":          {func(s float64) reading { return reading{s / 18000, 1e8} }, "about 5 hours more; try --network flow"},
		"a month":             {func(s float64) reading { return reading{s / (30 * 86400), 1e8} }, "about 30 days more"},
		"no progress":         {func(float64) reading { return reading{0, 1e8} }, "not finished its first step in 20 s"},
		"a pause":             {func(s float64) reading { return reading{min(s, 2) / 10, 1e8} }, ""},
		"memory that settles": {func(s float64) reading { return reading{s / 600, min(s, 2) * 1e9} }, ""},
		"memory that grows":   {func(s float64) reading { return reading{s / 600, s * 1e8} }, "may need more than the 8 GB"},
		"memory that is full": {func(s float64) reading { return reading{s / 600, 7e9} }, "has taken 7 GB"},
	} {
		f, warnings := &forecast{advice: "try --network flow", memory: 8e9}, []string{}
		for second := range 40 {
			warnings = append(warnings, f.add(test.at(float64(second+1)))...)
		}
		if len(warnings) != min(len(test.want), 1) || !strings.Contains(strings.Join(warnings, ""), test.want) {
			t.Errorf("%s: got %q, want %q", name, warnings, test.want)
		}
	}
}
