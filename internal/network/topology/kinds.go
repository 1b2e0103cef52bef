package topology

// kinds is the one table of topologies. Each builder adds hosts, switches and cables as its struct of keys says.
var kinds = map[string]kind{
	"wired":     kindOf((*builder).wired),
	"star":      kindOf((*builder).star),
	"mesh":      kindOf((*builder).grid),
	"torus":     kindOf((*builder).grid),
	"fat-tree":  kindOf((*builder).fatTree),
	"dragonfly": kindOf((*builder).dragonfly),
	"hyperx":    kindOf((*builder).hyperX),
	"zones":     kindOf((*builder).zoned),
}

type kind struct {
	newSpec func() any
	build   func(b *builder, spec any) error
}

func kindOf[Spec any](build func(*builder, *Spec) error) kind {
	return kind{
		newSpec: func() any { return new(Spec) },
		build:   func(b *builder, spec any) error { return build(b, spec.(*Spec)) },
	}
}

// Kinds returns an empty struct of keys for each kind of topology.
func Kinds() map[string]any {
	specs := map[string]any{}
	for name, k := range kinds {
		specs[name] = k.newSpec()
	}
	return specs
}
