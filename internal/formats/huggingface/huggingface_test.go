package huggingface

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func configWith(more string) string {
	return `{"model_type": "llama", "hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 100` + more + "}"
}

func TestTheSequenceFitsTheModelsPositions(t *testing.T) {
	for positions, want := range map[string]string{"null": "4096", "131072": "4096", "2048": "2048", "2048.0": "2048", "2050": "2048", "1000": "512"} {
		tree, err := Read([]byte(configWith(`, "n_shared_experts": 0.0, "max_position_embeddings": `+positions)), "config.json", new(diag.Warnings))
		if err != nil || !tree.Get("workload", "sequence").Is(want) {
			t.Errorf("with %s positions, want a sequence of %s, and got %v, %v", positions, want, tree.Get("workload", "sequence"), err)
		}
	}
}

func FuzzRead(f *testing.F) {
	testkit.Fuzz(f, func(_ *testing.T, text []byte) error {
		_, err := Read(text, "config.json", new(diag.Warnings))
		return err
	}, configWith(""), configWith(`, "text_config": {"sliding_window": 8}`), configWith(`, "architectures": ["BertForMaskedLM"]`), "")
}
