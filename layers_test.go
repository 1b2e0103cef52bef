package cutthrough_test

import (
	"bytes"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/cutthrough-sim/cutthrough"

// layerOf reads the table of packages in docs/architecture.md. It gives -1 for a package that is not there.
func layerOf(t *testing.T) func(pkg string) int {
	text, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(text), "| packages | job |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	layers := map[string]int{}
	for layer, row := range strings.Split(table, "\n") {
		for _, name := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(strings.Split(row, "|")[1], -1) {
			if found, _ := filepath.Glob(path.Join("internal", name[1])); found == nil && name[1] != "." {
				t.Errorf("the table names %s, which does not exist", name[1])
			}
			layers[name[1]] = layer
		}
	}
	return func(pkg string) int {
		pkg = strings.TrimPrefix(pkg, "internal/")
		if layer, ok := layers[pkg]; ok {
			return layer
		}
		if layer, ok := layers[strings.Split(pkg, "/")[0]+"/*"]; ok {
			return layer
		}
		return -1
	}
}

func TestImportsKeepToTheLayers(t *testing.T) {
	layer, imports := layerOf(t), 0
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, err error) error {
		pkg := path.Dir(name)
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testkit") || pkg != "." && !strings.HasPrefix(pkg, "internal/") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		if layer(pkg) < 0 {
			t.Errorf("%s is in no row of docs/architecture.md", pkg)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if rest, isOurs := strings.CutPrefix(imported, module); isOurs && rest != "/library" {
				if imports++; layer(path.Join(".", rest)) > layer(pkg) || strings.Contains(rest, "testkit") {
					t.Errorf("%s imports %s, from a later row", name, imported)
				}
			}
		}
		return nil
	})
	if err != nil || imports == 0 {
		t.Errorf("%d imports were checked: %v", imports, err)
	}
}

func TestTheArchitecturesExcerptsAreReal(t *testing.T) {
	page, _ := os.ReadFile("docs/architecture.md")
	excerpts := regexp.MustCompile("(?s)```go\n// (.*?)\n(.*?)```").FindAllSubmatch(page, -1)
	for _, excerpt := range excerpts {
		if source, _ := os.ReadFile(string(excerpt[1])); !bytes.Contains(source, excerpt[2]) {
			t.Errorf("%s no longer has:\n%s", excerpt[1], excerpt[2])
		}
	}
	if len(excerpts) < 3 {
		t.Errorf("there are only %d excerpts", len(excerpts))
	}
}
