package cabling

import (
	"regexp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

var (
	// The file is a list of topologies, in YAML or JSON.
	topologyList  = regexp.MustCompile(`(?im)^[ \t]*(-\s+\{?|\[\s*\{)\s*["']?(topology|cluster_default)["']?\s*:`)
	topologyStart = regexp.MustCompile(`^\s*(%YAML|---\s*$|-(\s|$)|\[\s*(\{|$))`)
)

// IsSlurmYAML reports whether a file that begins with head is Slurm's topology.yaml.
func IsSlurmYAML(head []byte) bool { return topologyList.Match(head) }

type slurmTopology struct {
	Name      config.Text `key:"topology,required" help:"its name"`
	IsDefault bool        `key:"cluster_default"`
	Tree      *struct {
		Switches []struct {
			Name     config.Text   `key:"switch,required" help:"its name"`
			Nodes    []config.Text `key:"nodes"`
			Children []config.Text `key:"children"`
		} `key:"switches,required" help:"a list of them"`
	} `key:"tree"`
	Block *struct {
		Sizes  []config.Text `key:"block_sizes"`
		Blocks []struct {
			Name  config.Text   `key:"block,required" help:"its name"`
			Nodes []config.Text `key:"nodes"`
		} `key:"blocks,required" help:"a list of them"`
	} `key:"block"`
	// These kinds are not read.
	Flat  *config.Node `key:"flat"`
	Ring  *config.Node `key:"ring"`
	Torus *config.Node `key:"torus3d"`
}

func (t slurmTopology) isReadable() bool { return t.Tree != nil || t.Block != nil }

// ReadSlurmYAML reads one tree or set of blocks from topology.yaml: the cluster's default, or else the first.
func ReadSlurmYAML(text []byte, file string, warnings *diag.Warnings) (*config.Node, error) {
	tree, err := config.Parse(fileio.SkipTitle(text, file, topologyStart.Match, warnings), file, "")
	if err != nil {
		return nil, err
	}
	var all []slurmTopology
	if err := config.Decode(tree, "Slurm's topology", &all); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(all, func(t slurmTopology) bool { return t.IsDefault && t.isReadable() })
	if i < 0 {
		i = slices.IndexFunc(all, slurmTopology.isReadable)
	}
	if i < 0 {
		return nil, tree.Pos.Errorf("the file has no tree and no blocks; Slurm's flat, ring and torus3d topologies are not read").Hint(otherPlugins)
	}
	chosen := all[i]
	var others []string
	for _, other := range slices.Delete(all, i, i+1) {
		others = append(others, other.Name.Value)
	}
	if others != nil {
		warnings.Addf("%s: topology %s is read, and not %s; for another tree or other blocks, give only that topology cluster_default: true",
			chosen.Name.Pos, chosen.Name.Value, diag.List(others, 8))
	}
	return chosen.model(file, warnings)
}

func (t slurmTopology) model(file string, warnings *diag.Warnings) (*config.Node, error) {
	var lines []slurmSwitch
	switch {
	case t.Tree != nil && t.Block != nil:
		return nil, t.Name.Pos.Errorf("topology %s has both a tree and blocks", t.Name.Value).Hint("keep one kind; the tree says more about the cables")
	case t.Tree != nil:
		for _, s := range t.Tree.Switches {
			lines = append(lines, slurmSwitch{s.Name, withoutEmpty(s.Nodes), withoutEmpty(s.Children)})
		}
		return treeModel(lines, file, warnings)
	}
	for _, block := range t.Block.Blocks {
		lines = append(lines, slurmSwitch{name: block.Name, nodes: withoutEmpty(block.Nodes)})
	}
	return blocksModel(lines, t.Block.Sizes, file, warnings)
}

// withoutEmpty drops the empty texts that stand for no names.
func withoutEmpty(patterns []config.Text) []config.Text {
	return slices.DeleteFunc(patterns, func(pattern config.Text) bool { return pattern.Value == "" })
}
