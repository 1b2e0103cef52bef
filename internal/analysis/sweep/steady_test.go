package sweep

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAPointWithSteadyCollectivesIsWarnedOf(t *testing.T) {
	var c caveats
	if err := json.Unmarshal([]byte(`{"steady_collectives": "irregular"}`), &c); err != nil {
		t.Fatal(err)
	}
	if notes := c.notes(); len(notes) != 1 || !strings.Contains(notes[0].warning, "their rounds differ") {
		t.Errorf("the notes are %+v", notes)
	}
}
