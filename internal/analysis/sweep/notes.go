package sweep

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/sample"
)

// A note is one thing that a point's JSON says in words.
type note struct {
	class class
	// topic is the same for the notes of different points that say one thing with different figures.
	topic, text string
	// warning is the note as the run printed it, if it did.
	warning string
	// weight picks the note that stands for its topic.
	weight float64
}

// The classes are in the order in which they are shown.
type class int

const (
	finding class = iota
	warning
	sampled
	steady
	typicalValue
	notHonoured
	noEffect
)

// title names the kind of a note. A page has one banner for each title.
func (n note) title() string {
	return [...]string{finding: n.topic, warning: "warning", sampled: "sampled", steady: "steady collectives", typicalValue: "typical value", notHonoured: "not honoured", noEffect: "no effect"}[n.class]
}

// caveats are the fields of a point's JSON that qualify its figures.
type caveats struct {
	Findings    []workload.Finding
	Assumptions []simulation.Assumption
	NotHonoured []string `json:"not_honoured"`
	Unused      []simulation.Unused
	Warnings    []string
	Sample      *sample.Sample
	Steady      string `json:"steady_collectives"`
}

// A number is taken with the word after it, since a unit or a plural changes with the number.
var figure = regexp.MustCompile(`\d[\d.,]*(e[-+]?\d+)?( ?[\pL/%]+)?`)

// notes gives each caveat once, though many are both a field and a warning.
func (c caveats) notes() (notes []note) {
	left := slices.Clone(c.Warnings)
	takeWarning := func(part string) (text string) {
		if i := slices.IndexFunc(left, func(text string) bool { return strings.Contains(text, part) }); i >= 0 {
			text = left[i]
			left = slices.Delete(left, i, i+1)
		}
		return text
	}
	for _, f := range c.Findings {
		takeWarning(f.Text)
		if !f.Disqualifies() { // That is the point's status.
			notes = append(notes, note{class: finding, topic: f.Kind, text: f.Text, weight: *cmp.Or(f.Cost, new(0.0))})
		}
	}
	if c.Sample != nil {
		notes = append(notes, note{sampled, "sampled", c.Sample.String(), c.Sample.Warning(), c.Sample.Error})
	}
	if c.Steady != "" {
		text := result.SteadyText(c.Steady)
		notes = append(notes, note{class: steady, topic: c.Steady, text: text, warning: text + "; --set collectives=expanded simulates each message"})
	}
	for _, a := range c.Assumptions {
		if a.Share >= 0.005 {
			text := fmt.Sprintf("%s is not stated, so %s is assumed; %.0f%% of the time depends on that value", a.Key, units.Bandwidth(a.Value), 100*a.Share)
			notes = append(notes, note{typicalValue, a.Key, text, takeWarning("'" + a.Key + "="), a.Share})
		}
	}
	for _, name := range c.NotHonoured {
		lead := ": " + name + " is not honoured: "
		for printed := takeWarning(lead); printed != ""; printed = takeWarning(lead) {
			_, why, _ := strings.Cut(printed, lead)
			notes = append(notes, note{class: notHonoured, topic: name + figure.ReplaceAllString(why, ""), text: name + ": " + why, warning: printed})
		}
	}
	for _, u := range c.Unused {
		notes = append(notes, note{class: noEffect, topic: u.Key, text: u.Key + ": " + u.Reason, warning: takeWarning(": " + u.Key + " has no effect")})
	}
	for _, text := range left {
		notes = append(notes, note{class: warning, topic: figure.ReplaceAllString(text, "#"), text: text, warning: text})
	}
	return notes
}

// A NoteGroup is what some points say on one topic.
type NoteGroup struct {
	// Topic is a finding's kind.
	Topic string
	// Text is in the words of the row Example. Varies is set if other rows have other words.
	Text            string
	Example, Points int
	Varies          bool

	note    note
	lastRow int
}

// noteGroups groups some of the rows' notes, by class and then with the commonest first. Of equal notes the last row's
// stands for its group, since values usually rise.
func (t *Table) noteGroups(isWanted func(note) bool) (groups []NoteGroup) {
	type key struct {
		class class
		topic string
	}
	places := map[key]int{}
	for i, row := range t.Rows {
		for _, n := range row.notes {
			if !isWanted(n) {
				continue
			}
			k := key{n.class, n.topic}
			if _, ok := places[k]; !ok {
				places[k], groups = len(groups), append(groups, NoteGroup{Topic: n.topic, Text: n.text, note: n, lastRow: -1})
			}
			g := &groups[places[k]]
			g.Varies = g.Varies || n.text != g.Text
			if g.lastRow == i {
				continue // A point's worst comes first.
			}
			g.Points, g.lastRow = g.Points+1, i
			if n.weight >= g.note.weight {
				g.Text, g.Example, g.note = n.text, i, n
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b NoteGroup) int { return cmp.Or(cmp.Compare(a.note.class, b.note.class), b.Points-a.Points) })
	return groups
}

// Findings returns one group for each kind of finding that leaves a point's status alone.
func (t *Table) Findings() []NoteGroup {
	return t.noteGroups(func(n note) bool { return n.class == finding })
}

// mostWarnings bounds the kinds of warning that the terminal shows.
const mostWarnings = 5

// Warnings returns one of each of the commonest kinds of warning, with its count.
func (t *Table) Warnings() []string {
	groups := t.noteGroups(func(n note) bool { return n.warning != "" })
	slices.SortStableFunc(groups, func(a, b NoteGroup) int { return b.Points - a.Points })
	shown := []string{}
	for _, g := range groups[:min(len(groups), mostWarnings)] {
		count := units.Count(g.Points, "point")
		if g.Varies && g.Points > 1 {
			count += ", with differing figures"
		}
		shown = append(shown, fmt.Sprintf("%s (%s)", g.note.warning, count))
	}
	if more := len(groups) - mostWarnings; more > 0 {
		shown = append(shown, "the report has "+units.Count(more, "other warning"))
	}
	return shown
}
