// Package huggingface reads the config.json of a Hugging Face language model, as a training workload.
package huggingface

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

var statesType = regexp.MustCompile(`(?s)^\s*\{.*"(model_type|architectures)"\s*:`)

// IsConfig reports whether a file that begins with head is a model's config.json.
func IsConfig(head []byte) bool { return statesType.Match(head) }

// A name is a key of workload.model, with those that the families of models have for it.
type name struct {
	key        string
	spellings  []string
	isRequired bool
}

var names = []name{
	{"layers", []string{"num_hidden_layers", "n_layer", "n_layers", "num_layers"}, true},
	{"hidden", []string{"hidden_size", "n_embd", "n_embed", "d_model"}, true},
	{"ffn", []string{"moe_intermediate_size", "intermediate_size", "n_inner", "ffn_dim", "ffn_hidden_size"}, false},
	{"heads", []string{"num_attention_heads", "n_head", "n_heads", "num_heads"}, true},
	{"kv_heads", []string{"num_key_value_heads", "num_kv_heads"}, false},
	{"head_size", []string{"head_dim"}, false},
	{"vocab", []string{"vocab_size"}, true},
	{"experts", []string{"num_local_experts", "num_experts", "n_routed_experts"}, false},
	{"top_k", []string{"num_experts_per_tok"}, false},
}

// unmodelled lists the keys that mark an architecture whose work would be miscounted, unless they are 0, false or empty.
var unmodelled = []struct{ key, what string }{
	{"is_encoder_decoder", "an encoder beside the decoder"},
	{"type_vocab_size", "an encoder, as BERT does"},
	{"kv_lora_rank", "latent attention"},
	{"intermediate_size_mlp", "shared experts"},
	{"first_k_dense_replace", "dense layers among the experts"},
	{"mlp_only_layers", "dense layers among the experts"},
	{"state_size", "state-space layers"},
	{"linear_key_head_dim", "linear attention"},
	{"ffn_config", "an MLP that a section of its own describes"},
}

// ofOtherLayers matches the keys that may change a layer's work. One that names does not list is refused, since each family has its own.
var ofOtherLayers = regexp.MustCompile(`moe|expert|mamba|ssm|hybrid`)

const (
	// A config.json says nothing of training. These are usual, and the sequence is halved until the model has positions for it.
	usualSequence = 4096
	tokensInStep  = 1 << 22
)

// Read returns a model that trains the config's transformer, in a layout that is left to be chosen.
func Read(text []byte, path string, warnings *diag.Warnings) (*config.Node, error) {
	file, err := config.Parse(text, path, "")
	if err != nil {
		return nil, err
	}
	c := file
	if language := file.Get("text_config"); language != nil {
		c = language
		warnings.Addf("%s: only the language model of this config is trained", language.Pos)
	}
	shape, err := readShape(c)
	if err != nil {
		return nil, err
	}
	sequence := usualSequence
	for positions := numberOf(first(c, "max_position_embeddings", "n_positions", "max_seq_len")); positions >= 1 && float64(sequence) > positions; {
		sequence /= 2
	}
	if window := first(c, "sliding_window"); isSet(window) && !c.Get("use_sliding_window").Is("false") {
		warnings.Addf("%s: attention is priced over the whole sequence, which is too much where that is longer than the sliding_window of %s", window.Pos, window.Text)
	}
	workload := config.NewMapping(file.Pos).With(config.NewScalar("training", file.Pos), "kind").With(shape, "model")
	settings := fmt.Sprintf("sequence %d global_batch %d sequence_parallel true", sequence, tokensInStep/sequence)
	for pair := range slices.Chunk(strings.Fields(settings), 2) {
		workload = workload.With(config.NewScalar(pair[1], file.Pos), pair[0])
	}
	for key := range strings.FieldsSeq("tp pp cp ep virtual_stages micro_batch sharding recompute") {
		workload = workload.With(config.NewScalar("auto", file.Pos), key)
	}
	return config.NewMapping(file.Pos).With(workload, "workload"), nil
}

// refuseUnmodelled fails for an architecture whose work would be miscounted.
func refuseUnmodelled(c *config.Node) error {
	const remedy = "describe the nearest plain transformer in workload.model; see: cutthrough examples llama3-70b"
	for _, feature := range unmodelled {
		if value := first(c, feature.key); isSet(value) {
			return value.Pos.Errorf("this model has %s, which the training workload does not model", feature.what).Hint(remedy)
		}
	}
	if classes := c.Get("architectures"); classes != nil && slices.ContainsFunc(classes.Items, func(class *config.Node) bool { return strings.HasSuffix(class.Text, "MaskedLM") }) {
		return classes.Pos.Errorf("this model is an encoder, which the training workload does not model").Hint(remedy)
	}
	for _, key := range c.Keys() {
		isKnown := slices.ContainsFunc(names, func(n name) bool { return slices.Contains(n.spellings, key) })
		if value := first(c, key); !isKnown && ofOtherLayers.MatchString(key) && isSet(value) {
			return value.Pos.Errorf("%s describes experts or layers of a kind that the training workload does not model", key).Hint(remedy)
		}
	}
	return nil
}

func readShape(c *config.Node) (*config.Node, error) {
	if err := refuseUnmodelled(c); err != nil {
		return nil, err
	}
	shape := config.NewMapping(c.Pos)
	set := func(key, value string) { shape = shape.With(config.NewScalar(value, c.Pos), key) }
	for _, name := range names {
		switch value := first(c, name.spellings...); {
		case value != nil && strings.Contains(value.Text, "${"):
			return nil, value.Pos.Errorf("%s is not a number", name.key).Hint("write a whole number")
		case value != nil:
			shape = shape.With(value, name.key)
		case name.isRequired:
			return nil, c.Pos.Errorf("this config.json has no %s, without which its model has no size", name.spellings[0]).
				Hint("add it, or describe the model in workload.model; see: cutthrough examples llama3-70b")
		default: // Nothing must be left of an earlier input's model.
			shape = shape.With(&config.Node{Kind: config.Null, Pos: c.Pos}, name.key)
		}
	}
	if c.Get("multi_query").Is("true") && !c.Get("new_decoder_architecture").Is("true") {
		set("kv_heads", "1")
	}
	// The first Qwen counts both of the gated MLP's matrices in its width.
	if width := numberOf(first(c, "intermediate_size")); width > 0 && c.Get("model_type").Is("qwen") {
		set("ffn", fmt.Sprint(width/2))
	}
	// No key says whether the MLP is gated. All the families that normalise by RMS, or that use SiLU, gate it.
	activation := textOf(first(c, "hidden_act", "activation_function", "hidden_activation"))
	set("mlp", "plain")
	if c.Get("rms_norm_eps") != nil || c.Get("model_type").Is("qwen") || slices.Contains([]string{"silu", "swish", "swiglu", "geglu"}, activation) {
		set("mlp", "gated")
	}
	// The library ties the embeddings unless a config says otherwise.
	set("tied", strconv.FormatBool(!c.Get("tie_word_embeddings").Is("false")))
	return shape, nil
}

// first returns the value of the first of some keys that has one.
func first(c *config.Node, keys ...string) *config.Node {
	for _, key := range keys {
		if value := c.Get(key); value != nil && value.Kind != config.Null {
			return value
		}
	}
	return nil
}

func textOf(value *config.Node) string {
	if value == nil {
		return ""
	}
	return value.Text
}

// numberOf returns NaN for a value that is no number.
func numberOf(value *config.Node) float64 {
	number, err := strconv.ParseFloat(textOf(value), 64)
	if err != nil {
		return math.NaN()
	}
	return number
}

func isSet(value *config.Node) bool {
	return value != nil && numberOf(value) != 0 && !value.Is("false") && (value.Kind != config.List || len(value.Items) > 0)
}
