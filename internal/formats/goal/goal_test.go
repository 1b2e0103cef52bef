package goal

import (
	"reflect"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"
)

func read(t *testing.T, text string) (*Schedule, []string, error) {
	var warnings diag.Warnings
	s, err := Read(t.Context(), testkit.Files(t, "s.goal", text), diag.Pos{}, &warnings)
	return s, warnings.Texts, err
}

func TestKeywordsIgnoreCaseAndLabelsDoNot(t *testing.T) {
	want, _, err := read(t, samples.Schedule)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		strings.ToUpper(samples.Schedule),
		strings.NewReplacer("left", "Send", "l1", "recv", "l2", "SEND").Replace(samples.Schedule),
	} {
		if got, warnings, err := read(t, text); !reflect.DeepEqual(got, want) || warnings != nil {
			t.Errorf("%s\ngave %v, %v, %v", text, got, warnings, err)
		}
	}
}

func TestALabelBelongsToItsBlock(t *testing.T) {
	const first = "num_ranks 2\nrank 0 {\na: calc 1\nb: calc 2\n}\nrank 1 {\nb: calc 3\n"
	_, _, err := read(t, first+"b requires a\n}")
	testkit.ErrorHas(t, err, "s.goal:8:12", `rank 1 has no operation labelled "a"`)

	s, warnings, err := read(t, first+"a: calc 4\nb: calc 5\na requires b\n}")
	if err != nil {
		t.Fatal(err)
	}
	if edges := s.Ranks[1].EdgesFrom(0); len(edges) != 1 || edges[0].To() != 1 {
		t.Errorf("the first b has the edges %v, want one to a", edges)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "s.goal:9: a label is defined again") {
		t.Errorf("got the warnings %q", warnings)
	}
}
