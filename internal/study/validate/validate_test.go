package validate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestTheManualHoldsTodaysQuickCases(t *testing.T) {
	result, err := Run(t.Context(), Machines(), true, func(float64) {})
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "validation.md"))
	if err != nil {
		t.Fatal(err)
	}
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for line := range strings.Lines(result.String()) {
		if !strings.Contains(line, "--quick") && !strings.Contains(words(string(manual)), words(line)) {
			t.Errorf("docs/validation.md lacks %q: paste the output of cutthrough validate", line)
		}
	}
}
