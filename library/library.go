// Package library holds the built-in machines and examples, which are ordinary model files, and what was measured on
// the real machines.
package library

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

//go:embed *.yaml measured/*.yaml
var files embed.FS

// Names lists the built-in models in alphabetical order.
func Names() []string { return list(".") }

// Read returns the text of a built-in model.
func Read(name string) (text []byte, found bool) { return read(".", name) }

// Measured lists the built-in machines that have published measurements.
func Measured() []string { return list("measured") }

// ReadMeasured returns the text of a machine's measurements, in a form that may change.
func ReadMeasured(name string) (text []byte, found bool) { return read("measured", name) }

func list(folder string) []string {
	names, _ := fs.Glob(files, path.Join(folder, "*.yaml")) // The pattern is well formed.
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".yaml")
	}
	return names
}

func read(folder, name string) (text []byte, found bool) {
	text, err := files.ReadFile(path.Join(folder, name+".yaml"))
	return text, err == nil && !strings.Contains(name, "/")
}
