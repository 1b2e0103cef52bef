package goal

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

var peers = regexp.MustCompile(`(to|from) \d+`)

// A space at the end of a line keeps it from being skimmed.
func TestSkimmingReadsWhatTheGeneralReaderDoes(t *testing.T) {
	testkit.Property(t, 400, func(r *rapid.T) {
		pick := func(usual string, odd ...string) string {
			if rapid.IntRange(0, 150).Draw(r, "odd") == 77 {
				return rapid.SampledFrom(odd).Draw(r, "word")
			}
			return usual
		}
		number := func() string {
			return pick(fmt.Sprint(rapid.IntRange(0, 1).Draw(r, "n")), "5", "-1", "", "1234567890123", "1x", "12345678", "7654321", "1é")
		}
		text, last := "num_ranks 5\n", ""
		for rank := range 5 {
			text += fmt.Sprintf("rank %d {\n", rank)
			begin := len(text)
			if rank > 0 && rapid.Bool().Draw(r, "like the last") {
				text += peers.ReplaceAllStringFunc(last, func(old string) string { return strings.Fields(old)[0] + " " + number() }) + pick("", "calc 1\n") + "}\n"
				continue
			}
			for i := range 8 {
				label := pick(fmt.Sprint("l", i), "l0", "send", "verylonglabel1", "L1", "7", "é1", "abcdefg1")
				switch rapid.IntRange(0, 2).Draw(r, "kind") {
				case 0:
					text += fmt.Sprintf("%s: send %sb to %s tag %s%s\n", label, number(), number(), number(), pick("", " cpu 1", " // x", " /*"))
				case 1:
					text += fmt.Sprintf("%s: recv %sb from %s%s\n", label, number(), number(), pick(" tag 3", "", " nic 1"))
				default:
					text += fmt.Sprintf("%s: calc %s%s\n", label, number(), pick("", " tag 1"))
				}
				if i > 0 {
					text += fmt.Sprintf("l%d %s l%d\n", i, pick("requires", "irequires", "iirequires"), rapid.IntRange(0, i-1).Draw(r, "awaited"))
				}
			}
			text, last = text+"}\n", text[begin:]
		}
		read := func(text string) (*Schedule, int, int) {
			warnings := new(diag.Warnings)
			s, err := Read(t.Context(), testkit.Files(t, "s.goal", text), diag.Pos{}, warnings)
			if err != nil {
				return nil, err.(*diag.Error).Pos.Line, 0
			}
			return s, 0, len(warnings.Texts)
		}
		fast, fastFault, fastWarnings := read(text)
		slow, slowFault, slowWarnings := read(strings.ReplaceAll(text, "\n", " \n"))
		if !reflect.DeepEqual(fast, slow) || fastFault != slowFault || fastWarnings != slowWarnings {
			r.Fatalf("%s\nis read as %v (fault in line %d), and slowly as %v (line %d)", text, fast, fastFault, slow, slowFault)
		}
	})
}
