package simulation

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/library"
)

func asJSON(t *testing.T, value any) any {
	text, err := json.Marshal(value)
	if err == nil {
		value, err = jsonschema.UnmarshalJSON(bytes.NewReader(text))
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func validator(t *testing.T) func(model []byte) error {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("model.json", asJSON(t, Schema())); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("model.json")
	return func(model []byte) error {
		var tree any
		if err := yaml.Unmarshal(model, &tree); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(asJSON(t, tree))
	}
}

func TestTheSchemaTakesEveryModelThatWeHave(t *testing.T) {
	validate := validator(t)
	for _, name := range library.Names() {
		if text, _ := library.Read(name); validate(text) != nil {
			t.Errorf("%s: %v", name, validate(text))
		}
	}
	paths, _ := filepath.Glob(filepath.Join(testkit.Data("models"), "*.yaml"))
	for _, path := range paths {
		if text, _ := os.ReadFile(path); validate(text) != nil {
			t.Errorf("%s: %v", path, validate(text))
		}
	}
}

func TestTheSchemaRefusesSlips(t *testing.T) {
	validate := validator(t)
	for model, place := range map[string]string{
		"machine: {link: {bandwith: 1 GB/s}}":                       "bandwith",
		"machine: {link: {bandwidth: 100}}":                         "/machine/link/bandwidth",
		"machine: {node: {cores: many}}":                            "/machine/node/cores",
		"machine: {topology: {kind: star, radix: 4}}":               "radix",
		"machine: {modules: {board: {host: [a]}}}":                  "host",
		"network: flows":                                            "/network",
		"workload: {kind: hlp}":                                     "/workload/kind",
		"workload: {kind: jobs, jobs: {a: {kind: halo, stepz: 2}}}": "stepz",
	} {
		if err := validate([]byte("cutthrough: 1\n" + model)); err == nil || !strings.Contains(err.Error(), place) {
			t.Errorf("%s: got %v, want a fault at %s", model, err, place)
		}
	}
}
