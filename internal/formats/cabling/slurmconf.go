package cabling

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

var (
	slurmLine  = regexp.MustCompile(`(?im)^\s*((Switch|Block|Ring|Torus)Name\s*=|Include[ \t]+\S+\.conf\b)`)
	slurmStart = regexp.MustCompile(`(?i)^[^#]*\b((Switch|Block|Ring|Torus)Name|BlockSizes|Nodes|Switches)\s*=|^\s*Include\s`)
	slurmField = regexp.MustCompile(`("[^"]*"|\S)+`)
	aroundSign = regexp.MustCompile(`\s*=\s*`)
)

// slurmKeys gives the keys of each kind of line, of which the first tells the kind. Only `scontrol show topology` writes
// Level, BlockIndex, BlockSize and AggregatedBlock.
var slurmKeys = [][]string{
	{"SwitchName", "Nodes", "Switches", "LinkSpeed", "Level"},
	{"BlockName", "Nodes", "BlockIndex", "BlockSize"},
	{"AggregatedBlock", "Nodes", "BlockIndex", "BlockSize"},
	{"BlockSizes"},
}

// IsSlurm reports whether a file that begins with head is Slurm's topology.conf, or the output of `scontrol show topology`.
func IsSlurm(head []byte) bool { return slurmLine.Match(head) }

// A slurmRecord holds a line's values by their keys in lower case.
type slurmRecord struct {
	at     diag.Pos
	values map[string]string
}

func (r slurmRecord) has(key string) bool { return r.values[key] != "" }

func (r slurmRecord) text(key string) config.Text {
	return config.Text{Value: r.values[key], Pos: r.at}
}

// list is nil if the key is left out, or if scontrol shows an empty value.
func (r slurmRecord) list(key string) []config.Text {
	if !r.has(key) || r.values[key] == "(null)" {
		return nil
	}
	return []config.Text{r.text(key)}
}

// ReadSlurm reads a tree or blocks from topology.conf, or from the output of `scontrol show topology`.
func ReadSlurm(text []byte, file string, warnings *diag.Warnings) (*config.Node, error) {
	records, err := readRecords(fileio.SkipTitle(text, file, slurmStart.Match, warnings), file)
	if err != nil {
		return nil, err
	}
	var switches, blocks []slurmSwitch
	var sizes []config.Text
	for _, r := range records {
		sizes = append(sizes, slices.Concat(r.list("blocksizes"), r.list("blocksize"))...)
		if r.has("blockname") {
			blocks = append(blocks, slurmSwitch{name: r.text("blockname"), nodes: r.list("nodes")})
		}
		if !r.has("switchname") {
			continue
		}
		s := slurmSwitch{r.text("switchname"), r.list("nodes"), r.list("switches")}
		if r.has("level") && s.children != nil {
			s.nodes = nil // Here scontrol lists the nodes of all the switches below.
		}
		switches = append(switches, s)
		// Where the site gave no LinkSpeed, scontrol shows 1.
		if r.has("linkspeed") && !(r.has("level") && r.values["linkspeed"] == "1") && !slices.Contains(warnings.Ignored, "LinkSpeed") {
			warnings.Ignore(r.at, "LinkSpeed", "it has no unit in Slurm; machine.link gives the speed")
		}
	}
	switch {
	case switches == nil:
		return blocksModel(blocks, sizes, file, warnings)
	case blocks != nil:
		return nil, blocks[0].name.Pos.Errorf("the file has both blocks and switches").Hint("keep one kind; the switches say more about the cables")
	case sizes != nil:
		warnings.Ignore(sizes[0].Pos, "BlockSizes", "the file has no blocks")
	}
	return treeModel(switches, file, warnings)
}

func readRecords(text []byte, file string) (records []slurmRecord, _ error) {
	lines := fileio.Split(text)
	for i := 0; i < len(lines); i++ {
		at := diag.Pos{File: file, Line: i + 1, Text: lines[i]}
		var whole strings.Builder
		for ; i < len(lines); i++ {
			line, _, _ := strings.Cut(lines[i], "#")
			line, continues := strings.CutSuffix(strings.TrimRight(line, " \t"), `\`)
			whole.WriteString(line)
			if !continues {
				break
			}
		}
		fields := slurmField.FindAllString(aroundSign.ReplaceAllString(whole.String(), "="), -1)
		if fields == nil {
			continue
		}
		record, err := readRecord(fields, at)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

func readRecord(fields []string, at diag.Pos) (slurmRecord, error) {
	r := slurmRecord{at, map[string]string{}}
	known, err := keysOfLine(fields, at)
	if err != nil {
		return r, err
	}
	for _, field := range fields {
		key, value, _ := strings.Cut(field, "=")
		value = strings.Trim(value, `"`)
		switch {
		case !slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, key) }):
			return r, at.Errorf("unknown key %q", key).Hint("choose from %s; a list has no spaces", strings.Join(known, ", "))
		case value == "":
			return r, at.Errorf("%s has no value", key).Hint("write %s=VALUE, or leave it out", key)
		case r.has(strings.ToLower(key)):
			return r, at.Errorf("%s is given twice", key).Hint("give each switch or block a line, and each key one list, as in Nodes=a[1-2],b[1-3]")
		}
		r.values[strings.ToLower(key)] = value
	}
	return r, nil
}

// keysOfLine returns the keys that a line of these fields may have.
func keysOfLine(fields []string, at diag.Pos) ([]string, error) {
	for _, field := range fields {
		key, _, _ := strings.Cut(field, "=")
		switch strings.ToLower(key) {
		case "include":
			return nil, at.Errorf("Include is not followed").Hint("put the lines of that file in its place")
		case "ringname", "torusname":
			return nil, at.Errorf("Slurm's rings and tori are not read").Hint(otherPlugins)
		}
		for _, keys := range slurmKeys {
			if strings.EqualFold(keys[0], key) {
				return keys, nil
			}
		}
	}
	return nil, at.Errorf("this line names no switch or block").Hint("begin it with SwitchName= or BlockName=")
}
