package bytelevel_test

import (
	"flag"
	"fmt"
	"html"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/network/level/bytelevel"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the manual's drawings of the state machines")

func TestTheManualDrawsTheTablesOfTransitions(t *testing.T) {
	for name, want := range map[string]string{
		"lanai-states.svg":       drawing("LANai", bytelevel.InterfaceSend, bytelevel.InterfaceReceive),
		"switch-port-states.svg": drawing("Switch port", bytelevel.SwitchInput, bytelevel.SwitchOutput),
	} {
		path := filepath.Join(testkit.Root(), "docs", "machines", name)
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s is stale (%v): run go test ./internal/network/level/bytelevel -update", name, err)
		}
	}
}

func TestTheManualExplainsEveryState(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "machines", "myrinet-states.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range stateMachines {
		for _, state := range statesOf(m) {
			if !strings.Contains(string(page), "| "+state.String()+" |") {
				t.Errorf("the table of states lacks %q", state)
			}
		}
	}
}

// These are in pixels. Points are complex numbers.
const (
	columnWidth, ringRadius, stateRadius = 520, 200, 38
	listTop, lineHeight                  = 560, 18
	ink                                  = "#1c2430"
)

// colours holds the chart's fill for each kind, and a colour for text on it.
var colours = map[timeline.Kind][2]string{
	timeline.Starting: {"#f5d327", ink}, timeline.Moving: {"#2a72d4", "#fff"}, timeline.Contended: {"#f78c1e", ink},
	timeline.Stalled: {"#d92b2b", "#fff"}, bytelevel.Uncoloured: {"#cfd5de", ink},
}

// drawing puts machines side by side: the states of each on a ring, and beneath them what its numbered arrows mean.
func drawing(title string, machines ...*bytelevel.StateMachine) string {
	var body strings.Builder
	lines := 0
	for i, m := range machines {
		fmt.Fprintf(&body, "<g transform=\"translate(%d)\">\n<text x=\"16\" y=\"26\" font-size=\"16\" font-weight=\"bold\">%s: %s</text>\n", i*columnWidth, title, m.Name)
		drawMachine(&body, m)
		body.WriteString("</g>\n")
		lines = max(lines, len(m.Transitions))
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" font-family="system-ui, sans-serif" font-size="12" fill="%[3]s">
<title>%[4]s: states and transitions</title>
<marker id="head" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="9" markerHeight="9" orient="auto"><path d="M0 1L10 5L0 9z"/></marker>
<rect width="100%%" height="100%%" fill="#fff"/>
%[5]s</svg>
`, len(machines)*columnWidth, listTop+lines*lineHeight, ink, title, body.String())
}

// statesOf lists a machine's states in the order in which its table first names them.
func statesOf(m *bytelevel.StateMachine) []bytelevel.State {
	states := []bytelevel.State{bytelevel.Idle}
	for _, t := range m.Transitions {
		if !slices.Contains(states, t.To) {
			states = append(states, t.To)
		}
	}
	return states
}

// clearPoint returns the first point along an arrow at which its number touches no other arrow.
func clearPoint(from, to complex128, others [][2]complex128) complex128 {
	for along := 20.0; along < cmplx.Abs(to-from); along += 4 {
		at := from + cmplx.Rect(along, cmplx.Phase(to-from))
		touches := func(line [2]complex128) bool {
			share := min(max(real((at-line[0])/(line[1]-line[0])), 0), 1)
			return cmplx.Abs(line[0]+complex(share, 0)*(line[1]-line[0])-at) < 14
		}
		if !slices.ContainsFunc(others, touches) {
			return at
		}
	}
	return (from + to) / 2
}

func drawMachine(w *strings.Builder, m *bytelevel.StateMachine) {
	states := statesOf(m)
	centreOf := func(s bytelevel.State) complex128 {
		return complex(columnWidth/2, 285) + cmplx.Rect(ringRadius, 2*math.Pi*float64(slices.Index(states, s))/float64(len(states))-math.Pi/2)
	}
	// Whole pixels keep the file the same on every processor.
	xy := func(p complex128) string { return fmt.Sprintf("%.0f %.0f", real(p)+0.01, imag(p)+0.01) }
	disc := func(at complex128, radius int, fill, stroke, textColour, text string) {
		fmt.Fprintf(w, "<g transform=\"translate(%s)\"><circle r=\"%d\" fill=\"%s\" stroke=\"%s\"/><text y=\"4\" text-anchor=\"middle\" fill=\"%s\">%s</text></g>\n",
			xy(at), radius, fill, stroke, textColour, text)
	}
	// An arrow keeps to its left if there is one the other way.
	ends := func(t bytelevel.Transition) (from, to complex128) {
		from, to = centreOf(t.From), centreOf(t.To)
		along, turn := cmplx.Rect(stateRadius, cmplx.Phase(to-from)), complex(1, 0)
		if slices.ContainsFunc(m.Transitions, func(back bytelevel.Transition) bool { return back.From == t.To && back.To == t.From }) {
			turn = cmplx.Rect(1, 0.22)
		}
		return from + along/turn, to - along*turn
	}
	for _, t := range m.Transitions {
		from, to := ends(t)
		fmt.Fprintf(w, "<path d=\"M%sL%s\" stroke=\"%s\" marker-end=\"url(#head)\"/>\n", xy(from), xy(to), ink)
	}
	for i, t := range m.Transitions {
		var others [][2]complex128
		for _, other := range m.Transitions {
			if from, to := ends(other); other != t {
				others = append(others, [2]complex128{from, to})
			}
		}
		from, to := ends(t)
		disc(clearPoint(from, to, others), 9, "#fff", ink, ink, fmt.Sprint(i+1))
		fmt.Fprintf(w, "<text x=\"32\" y=\"%[1]d\" text-anchor=\"end\">%[2]d</text><text x=\"40\" y=\"%[1]d\">%[3]s → %[4]s: %[5]s</text>\n",
			listTop+i*lineHeight, i+1, t.From, t.To, html.EscapeString(t.When))
	}
	for _, s := range states {
		colour := colours[s.Kind()]
		if s == bytelevel.Idle {
			colour[0] = "#fff"
		}
		disc(centreOf(s), stateRadius, colour[0], ink, colour[1], s.String())
	}
}
