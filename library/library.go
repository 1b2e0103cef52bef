// Package library holds the built-in machines and examples, which are ordinary model files.
package library

import (
	"embed"
	"strings"
)

//go:embed *.yaml
var files embed.FS

// Names lists the built-in models in alphabetical order.
func Names() []string {
	entries, _ := files.ReadDir(".") // An embedded folder can always be read.
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".yaml")
	}
	return names
}

// Read returns the text of a built-in model.
func Read(name string) (text []byte, found bool) {
	text, err := files.ReadFile(name + ".yaml")
	return text, err == nil
}
