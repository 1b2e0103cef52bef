package hostlist

import (
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestExpand(t *testing.T) {
	for pattern, want := range map[string]string{
		"a": "a", "s[1-3,0]:2": "s1:2 s2:2 s3:2 s0:2", "n[08-10]": "n08 n09 n10", "n[10-8]": "n10 n9 n8",
		"b[0-1]/n[0-1]": "b0/n0 b0/n1 b1/n0 b1/n1", "a, n[0,2],b": "a n0 n2 b",
	} {
		if got, err := Expand(pattern); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, %v", pattern, got, err)
		}
	}
}

func TestExpandRefuses(t *testing.T) {
	for pattern, want := range map[string]string{
		"": "empty", "a,,b": "empty", "n[0-3": "bracket", "n0]": "bracket", "n[]": "number", "n[a-c]": "number",
		"n[0-99999999999]": "limit", "n[0-9999][0-9999]": "limit",
	} {
		_, err := Expand(pattern)
		testkit.ErrorHas(t, err, want)
	}
}
