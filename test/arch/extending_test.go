package arch

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

var (
	// An extension is a new file, a line for a table in another file, and the arguments of a command that uses it.
	extension = regexp.MustCompile("(?s)Create\\s+`([^`]+)`:\n\n```go\n(.*?)```\n\nAdd this line to the table in `([^`]+)`.*?```go\n(.*?)```\n\n" +
		"    go run ./cmd/cutthrough ([^\n]*)")
	tableStart = regexp.MustCompile(`(?m)(= map\[string\]kind|= \[\]Level|return map\[string\]workload.Workload)\{\n`)
)

func TestEachExampleOfExtendingTakesOneFileAndOneLine(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		testkit.Missing(t, "sh")
	}
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(testkit.Root(), name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	examples := extension.FindAllStringSubmatch(read("docs/internals/extending.md"), -1)
	if len(examples) != 3 {
		t.Fatalf("found %d examples, want a topology, a workload and a level", len(examples))
	}
	replacements := map[string]string{}
	for _, example := range examples {
		newFile, code, tableFile, line := example[1], example[2], example[3], example[4]
		table := tableStart.ReplaceAllString(read(tableFile), "${0}"+line)
		if path.Dir(newFile) != path.Dir(tableFile) {
			table = strings.Replace(table, "import (\n", fmt.Sprintf("import (\n%q\n", path.Join(module, path.Dir(newFile))), 1)
		}
		replacements[newFile], replacements[tableFile] = testkit.Files(t, "new.go", code), testkit.Files(t, "table.go", table)
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replacements})
	binary := filepath.Join(t.TempDir(), "cutthrough")
	build := exec.Command("go", "build", "-overlay", testkit.Files(t, "overlay.json", string(overlay)), "-o", binary, "./cmd/cutthrough")
	build.Dir = testkit.Root()
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for _, example := range examples {
		output, err := exec.Command("sh", "-c", `"$0" `+example[5], binary).CombinedOutput()
		if err != nil || !strings.Contains(string(output), "The busiest link is") {
			t.Errorf("%s: %v: %s", example[5], err, output)
		}
	}
}
