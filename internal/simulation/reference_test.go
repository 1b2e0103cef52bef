package simulation

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite docs/reference/keys.md")

const referenceHead = "# Keys\n\n" +
	"Every key of a model file. [Model files](models.md) says how they are written and merged.\n" +
	"This page is generated from the keys' declarations by `go test ./internal/simulation -update`.\n\n" +
	"## The model\n\n"

func TestTheReferenceIsFresh(t *testing.T) {
	want := referenceHead + config.Reference(model.Model{}) +
		"\n## A module\n\n" + config.Reference(model.Module{}) + sections("Topology", topology.Kinds()) + sections("Workload", WorkloadKinds())
	path := filepath.Join(testkit.Root(), "docs/reference/keys.md")
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/reference/keys.md is stale (%v): run go test ./internal/simulation -update", err)
	}
}

func sections[Spec any](title string, kinds map[string]Spec) (text string) {
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		text += fmt.Sprintf("\n## %s `%s`\n\n%s", title, kind, config.Reference(kinds[kind]))
	}
	return text
}
