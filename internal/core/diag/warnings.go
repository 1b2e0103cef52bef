package diag

import (
	"fmt"
	"slices"
)

// Warnings collects doubts that do not stop a run, each once, in order.
type Warnings struct {
	Texts []string
	// Ignored names the settings that have no effect. Each has a text too, unless IsBuiltIn says so of its place.
	Ignored []string
	// IsBuiltIn, unless it is nil, reports whether the user had no hand in the setting at a place.
	IsBuiltIn func(Pos) bool
}

func (w *Warnings) Addf(format string, args ...any) {
	if text := Printable(fmt.Sprintf(format, args...)); !slices.Contains(w.Texts, text) {
		w.Texts = append(w.Texts, text)
	}
}

// Ignore says that a setting is not honoured, and why.
func (w *Warnings) Ignore(at Pos, setting, why string) {
	if w.IsBuiltIn == nil || !w.IsBuiltIn(at) {
		w.Addf("%s: %s is not honoured: %s", at, setting, why)
	}
	setting = Printable(setting)
	if !slices.Contains(w.Ignored, setting) {
		w.Ignored = append(w.Ignored, setting)
	}
}

// Clone returns a copy that can grow apart. Its Texts is never nil.
func (w *Warnings) Clone() *Warnings {
	return &Warnings{append([]string{}, w.Texts...), slices.Clone(w.Ignored), w.IsBuiltIn}
}
