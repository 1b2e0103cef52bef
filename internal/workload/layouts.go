package workload

import (
	"context"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
)

// A LayoutChooser may leave open how its work is spread over its GPUs.
type LayoutChooser interface {
	// ChooseLayout comes before Bind. It returns nil if nothing is open.
	ChooseLayout(ctx context.Context, f *fabric.Fabric, warnings *diag.Warnings, try Trial) (*Layouts, error)
}

// Layouts is the outcome of a search.
type Layouts struct {
	GPUs int `json:"gpus"`
	// Candidates counts the layouts that suit the model, the batch and the GPUs, and Fitting those that also fit in memory.
	Candidates int `json:"candidates"`
	Fitting    int `json:"fitting"`
	// Ranked has those that were simulated, fastest first. If none fits, it has the one that needs least memory.
	Ranked []RankedLayout `json:"layouts"`
	// Keys is what a model needs under workload to have the first of them.
	Keys *config.Node `json:"-"`
}

type RankedLayout struct {
	// Keys gives each key of the layout its number or its word.
	Keys       map[string]any `json:"keys"`
	Text       string         `json:"text"`
	Step       float64        `json:"step_s"`
	MFU        float64        `json:"mfu"`
	PeakMemory float64        `json:"peak_memory_bytes"`
}
