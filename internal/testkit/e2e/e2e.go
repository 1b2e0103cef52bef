// Package e2e runs models through the public API, for black-box tests.
package e2e

import (
	"context"

	"github.com/cutthrough-sim/cutthrough"
)

// A Test is a *testing.T or a *testing.B.
type Test interface {
	Helper()
	Context() context.Context
	Fatal(args ...any)
}

// Load merges inputs, and applies settings as --set does.
func Load(t Test, set []string, inputs ...string) *cutthrough.Model {
	t.Helper()
	model, err := cutthrough.Load(t.Context(), inputs, cutthrough.LoadOptions{Set: set})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// Try loads a model and runs it.
func Try(t Test, set []string, inputs ...string) (*cutthrough.Result, error) {
	model, err := cutthrough.Load(t.Context(), inputs, cutthrough.LoadOptions{Set: set})
	if err != nil {
		return nil, err
	}
	return cutthrough.Run(t.Context(), model, cutthrough.RunOptions{})
}

// Run is Try for a model that must give a result.
func Run(t Test, set []string, inputs ...string) *cutthrough.Result {
	t.Helper()
	return RunWith(t, cutthrough.RunOptions{}, set, inputs...)
}

func RunWith(t Test, options cutthrough.RunOptions, set []string, inputs ...string) *cutthrough.Result {
	t.Helper()
	result, err := cutthrough.Run(t.Context(), Load(t, set, inputs...), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}
