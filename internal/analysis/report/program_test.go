package report_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestARecordedProgramShowsItsCallSites(t *testing.T) {
	p := open(t, 1200, writeReport(t, cutthrough.RunOptions{}, []string{"hosts=4"}, "fat-tree", filepath.Join(testkit.Root(), "internal", "formats", "mpitrace", "testdata", "version-1.trace")))
	for selector, want := range map[string]string{"header": "Computing takes its recorded CPU time", "#call-sites": "MPI_Ibcast at counts.c:"} {
		if text := p.text(selector); !strings.Contains(text, want) {
			t.Errorf("%s lacks %q: %s", selector, want, text)
		}
	}
	if width := eval[float64](p, `document.querySelector("#call-sites .share div").getBoundingClientRect().width`); width < 1 {
		t.Errorf("the costliest site's bar is %g pixels wide", width)
	}
}
