package cabling

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A slurmSwitch is a switch or a block, with its children as ranges of names.
type slurmSwitch struct {
	name            config.Text
	nodes, children []config.Text
}

const oneCableRemedy = "if there are more, give machine.link their speed together, and machine.host_link that of a host's"

// otherPlugins is the remedy for Slurm's topologies that are neither trees nor blocks.
const otherPlugins = "give a tree or blocks; or describe the network in a model, as in topology: {kind: torus, shape: [4, 4, 2]}, or in DOT"

// treeModel gives each switch one cable to each child.
func treeModel(lines []slurmSwitch, file string, warnings *diag.Warnings) (*config.Node, error) {
	p := newPlan(file)
	switches, err := p.addLeaves(lines, "switch", warnings)
	if err != nil {
		return nil, err
	}
	joined := map[[2]*part]bool{}
	for _, line := range lines {
		parent := switches[line.name.Value]
		children, err := model.Expand(line.children...)
		if err != nil {
			return nil, err
		}
		for _, name := range children {
			child := switches[name.Value]
			switch {
			case child == nil:
				return nil, name.Pos.Errorf("there is no switch %q", name.Value).Hint("describe that switch too, or take it out of this list")
			case child == parent:
				return nil, name.Pos.Errorf("switch %s lists itself", parent.name).Hint("list only the switches below it")
			case joined[[2]*part{parent, child}]:
				return nil, name.Pos.Errorf("switches %s and %s list each other", parent.name, child.name).Hint("list the lower one under the upper one only")
			case joined[[2]*part{child, parent}]:
				return nil, listedTwice("switch", parent, name)
			}
			joined[[2]*part{child, parent}] = true
			p.join(end{child, nextFree}, end{parent, nextFree}, name.Pos, nil)
		}
	}
	tree := p.finish(warnings)
	if slices.ContainsFunc(p.cables, func(c cable) bool { return !c.ends[0].isHost }) {
		warnings.Addf("%s: Slurm does not say how many cables join two switches, so one is assumed; %s", p.top, oneCableRemedy)
	}
	return tree, nil
}

// addLeaves adds a switch for each line, and a cable to each of its nodes. It returns the switches by their names.
func (p *plan) addLeaves(lines []slurmSwitch, noun string, warnings *diag.Warnings) (map[string]*part, error) {
	var patterns []config.Text
	for _, line := range lines {
		patterns = append(patterns, line.nodes...)
	}
	if patterns == nil {
		return nil, p.top.Errorf("no %s has any nodes", noun).Hint("list the nodes of each, or give the output of scontrol show topology")
	}
	if i := slices.IndexFunc(lines, func(line slurmSwitch) bool { return len(line.nodes)+len(line.children) == 0 }); i >= 0 {
		warnings.Addf("%s: %s %s is empty", lines[i].name.Pos, noun, lines[i].name.Value)
	}
	if _, err := model.CountNames(patterns...); err != nil {
		return nil, err
	}
	switches, hosts := map[string]*part{}, map[string]*part{}
	for _, line := range lines {
		name := line.name
		if first := switches[name.Value]; first != nil {
			return nil, name.Pos.Errorf("%s %s is described twice, first in line %d", noun, name.Value, first.at.Line).Hint("list all its children in one place")
		}
		switches[name.Value] = p.add(name.Value, name.Pos, false)
	}
	for _, line := range lines {
		names, err := model.Expand(line.nodes...)
		if err != nil {
			return nil, err
		}
		leaf, listed := switches[line.name.Value], map[string]bool{}
		for _, name := range names {
			if listed[name.Value] {
				return nil, listedTwice(noun, leaf, name)
			}
			listed[name.Value] = true
			if hosts[name.Value] == nil {
				hosts[name.Value] = p.add(name.Value, name.Pos, true)
			}
			p.join(end{hosts[name.Value], nextFree}, end{leaf, nextFree}, name.Pos, nil)
		}
	}
	return switches, nil
}

func listedTwice(noun string, parent *part, child config.Text) error {
	return child.Pos.Errorf("%s %s lists %s twice", noun, parent.name, child.Value).Hint("list it once; for several cables, give machine.links their speed together")
}
