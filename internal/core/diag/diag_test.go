package diag

import (
	"strings"
	"testing"
)

func TestErrorShowsPlaceLineAndRemedy(t *testing.T) {
	at := Pos{File: "cluster.yaml", Line: 11, Column: 21, Width: 3, Text: "  link: {bandwidth: 100, latency: 50 ns}"}
	got := at.Errorf("bandwidth %q needs a unit", "100").Hint(`try "100 Gb/s" or "100 GB/s"`).Error()
	want := `cluster.yaml:11:21: bandwidth "100" needs a unit
   11 |   link: {bandwidth: 100, latency: 50 ns}
      |                     ^^^
   try "100 Gb/s" or "100 GB/s"`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestLongLineIsCutAroundThePlace(t *testing.T) {
	text := strings.Repeat("é", 500) + "\x1bX" + strings.Repeat("b", 500)
	lines := strings.Split(Pos{File: "f", Line: 1, Column: 502, Text: text}.Errorf("bad").Error(), "\n")
	shown := []rune(lines[1])
	if len(shown) > 125 || shown[strings.Index(lines[2], "^")] != 'X' || strings.Contains(lines[1], "\x1b") {
		t.Errorf("got %q", lines)
	}
}

func TestSuggest(t *testing.T) {
	choices := []string{"bandwidth", "latency"}
	if got := Suggest("bandwith", choices); got != `did you mean "bandwidth"?` {
		t.Error(got)
	}
	if got := Suggest("colour", choices); got != "choose from bandwidth, latency" {
		t.Error(got)
	}
}
