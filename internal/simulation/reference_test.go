package simulation

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite docs/keys.md")

const referenceHead = "# Keys\n\n" +
	"Every key of a model file. [Model files](models.md) says how they are written and merged.\n" +
	"This page is generated from the keys' declarations by `go test ./internal/simulation -update`.\n\n" +
	"## The model\n\n"

func TestTheReferenceIsFresh(t *testing.T) {
	want := referenceHead + document.Reference(model.Model{}) +
		"\n## A module\n\n" + document.Reference(model.Module{}) + sections("Topology", model.TopologyKinds()) + sections("Workload", WorkloadKinds())
	path := filepath.Join(testkit.Root(), "docs", "keys.md")
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/keys.md is stale (%v): run go test ./internal/simulation -update", err)
	}
}

func sections[Spec any](title string, kinds map[string]Spec) (text string) {
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		text += fmt.Sprintf("\n## %s `%s`\n\n%s", title, kind, document.Reference(kinds[kind]))
	}
	return text
}
