package cabling

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A branch is the highest switch above some neighbouring blocks, and the index of the first of those.
type branch struct {
	*part
	firstBlock int
}

// blocksModel assumes a tree: a switch for each block, one for each larger block that Slurm forms from neighbours, and
// one above all.
func blocksModel(blocks []slurmSwitch, sizes []config.Text, file string, warnings *diag.Warnings) (*config.Node, error) {
	spans, err := blocksPerLevel(sizes)
	if err != nil {
		return nil, err
	}
	p := newPlan(file)
	switches, err := p.addLeaves(blocks, "block", warnings)
	if err != nil {
		return nil, err
	}
	var branches []branch
	for i, block := range blocks {
		if len(block.nodes) > 0 {
			branches = append(branches, branch{switches[block.name.Value], i})
		}
	}
	p.parts = slices.DeleteFunc(p.parts, func(part *part) bool { return part.ports == 0 })
	assumed := "a switch for each block"
	for _, span := range spans {
		if span >= len(blocks) {
			break
		}
		branches = p.joinBranches(branches, span, func(i int) string { return fmt.Sprintf("blocks%d-%d", span, i) })
		assumed += ", one for every " + units.Count(span, "block")
	}
	if len(branches) > 1 {
		p.joinBranches(branches, len(blocks), func(int) string { return "top" })
		assumed += " and one above all, with one cable from each switch to the next; " + oneCableRemedy
	}
	warnings.Addf("%s: Slurm's blocks say nothing of cables, so this cabling is assumed: %s", p.top, assumed)
	return p.finish(warnings), nil
}

// blocksPerLevel returns how many of the smallest blocks each larger size holds.
func blocksPerLevel(written []config.Text) (spans []int, _ error) {
	const remedy = "give the nodes of a block, and then those of each larger one, as in 16,64"
	var sizes []int
	for _, list := range written {
		for text := range strings.SplitSeq(list.Value, ",") {
			size, err := strconv.Atoi(text)
			if err != nil || size < 1 {
				return nil, list.Pos.Errorf("the block size %q is not a number of nodes", text).Hint(remedy)
			}
			sizes = append(sizes, size)
		}
	}
	sizes = slices.Compact(slices.Sorted(slices.Values(sizes)))
	for i := 1; i < len(sizes); i++ {
		if sizes[i]%sizes[i-1] != 0 {
			return nil, written[0].Pos.Errorf("the block size %d is not a multiple of %d", sizes[i], sizes[i-1]).Hint(remedy)
		}
		spans = append(spans, sizes[i]/sizes[0])
	}
	return spans, nil
}

// joinBranches puts a switch above the branches of every span of blocks that has several, and returns the new branches.
func (p *plan) joinBranches(branches []branch, span int, nameOf func(index int) string) (joined []branch) {
	for len(branches) > 0 {
		upper, count := branches[0], 1
		index := upper.firstBlock / span
		for count < len(branches) && branches[count].firstBlock/span == index {
			count++
		}
		if count > 1 {
			upper.part = p.add(nameOf(index), upper.at, false)
			for _, lower := range branches[:count] {
				p.join(end{lower.part, nextFree}, end{upper.part, nextFree}, lower.at, nil)
			}
		}
		joined, branches = append(joined, upper), branches[count:]
	}
	return joined
}
