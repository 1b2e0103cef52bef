package cabling

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/textfile"
)

var (
	slurmLine  = regexp.MustCompile(`(?im)^\s*((SwitchName|BlockName)\s*=|Include[ \t]+\S+\.conf\b)`)
	slurmStart = regexp.MustCompile(`(?i)^[^#]*\b(SwitchName|BlockName|Nodes|Switches)\s*=|^\s*Include\s`)
	slurmField = regexp.MustCompile(`("[^"]*"|\S)+`)
	aroundSign = regexp.MustCompile(`\s*=\s*`)
)

// IsSlurm reports whether a file that begins with head is Slurm's topology.conf.
func IsSlurm(head []byte) bool { return slurmLine.Match(head) }

// A slurmSwitch holds a line's values by their keys in lower case.
type slurmSwitch struct {
	at     diag.Pos
	values map[string]string
}

// ReadSlurm reads topology.conf. A switch has one cable to each child.
func ReadSlurm(text []byte, file string, warnings *diag.Warnings) (*document.Node, error) {
	lines, err := readSwitchLines(textfile.SkipTitle(text, file, slurmStart.Match, warnings), file)
	if err != nil {
		return nil, err
	}
	var patterns []document.Text
	for _, line := range lines {
		patterns = append(patterns, document.Text{Value: line.values["nodes"], Pos: line.at})
	}
	if _, err := model.CountNames(patterns...); err != nil {
		return nil, err
	}
	p, switches, hosts := newPlan(file), map[string]*part{}, map[string]*part{}
	for _, line := range lines {
		name := line.values["switchname"]
		if first := switches[name]; first != nil {
			return nil, line.at.Errorf("switch %s is described twice, first in line %d", name, first.at.Line).Hint("list all its children in one line")
		}
		if switches[name] = p.add(name, line.at, false); line.values["linkspeed"] != "" && !slices.Contains(warnings.Ignored, "LinkSpeed") {
			warnings.Ignore(line.at, "LinkSpeed", "it has no unit in Slurm; machine.link gives the speed")
		}
	}
	joined := map[[2]*part]bool{}
	for _, key := range []string{"nodes", "switches"} {
		for _, line := range lines {
			if line.values[key] == "" {
				continue
			}
			children, err := model.Expand(document.Text{Value: line.values[key], Pos: line.at})
			if err != nil {
				return nil, err
			}
			for _, name := range children {
				child := switches[name.Value]
				if key == "nodes" {
					if hosts[name.Value] == nil {
						hosts[name.Value] = p.add(name.Value, line.at, true)
					}
					child = hosts[name.Value]
				} else if child == nil {
					return nil, line.at.Errorf("there is no switch %q", name.Value).Hint("add a line that begins SwitchName=%s", name.Value)
				}
				parent := switches[line.values["switchname"]]
				switch {
				case child == parent:
					return nil, line.at.Errorf("switch %s lists itself", parent.name).Hint("list only the switches below it")
				case joined[[2]*part{parent, child}]:
					return nil, line.at.Errorf("switches %s and %s list each other", parent.name, child.name).Hint("list the lower one under the upper one only")
				case joined[[2]*part{child, parent}]:
					return nil, line.at.Errorf("switch %s lists %s twice", parent.name, child.name).Hint("list it once; for several cables, give machine.links their speed together")
				}
				joined[[2]*part{child, parent}] = true
				p.join(end{child, nextFree}, end{parent, nextFree}, line.at, nil)
			}
		}
	}
	if len(switches) > 1 {
		warnings.Addf("%s: topology.conf does not say how many cables join two switches, so one is assumed; if there are more, "+
			"give machine.link their speed together, and machine.host_link that of a host's", p.top)
	}
	return p.tree(), nil
}

func readSwitchLines(text []byte, file string) (all []slurmSwitch, _ error) {
	lines := textfile.Split(text)
	for i := 0; i < len(lines); i++ {
		s, whole := slurmSwitch{diag.Pos{File: file, Line: i + 1, Text: lines[i]}, map[string]string{}}, ""
		for continues := true; continues && i < len(lines); {
			line, _, _ := strings.Cut(lines[i], "#")
			if line, continues = strings.CutSuffix(strings.TrimRight(line, " \t"), `\`); continues {
				i++
			}
			whole += line
		}
		for _, field := range slurmField.FindAllString(aroundSign.ReplaceAllString(whole, "="), -1) {
			key, value, _ := strings.Cut(field, "=")
			switch known := []string{"switchname", "nodes", "switches", "linkspeed"}; {
			case strings.EqualFold(key, "BlockName"):
				return nil, s.at.Errorf("blocks say nothing of cables").Hint("give a file for Slurm's topology/tree, or the output of ibnetdiscover")
			case strings.EqualFold(key, "Include"):
				return nil, s.at.Errorf("Include is not followed").Hint("put the lines of that file in its place")
			case !slices.Contains(known, strings.ToLower(key)):
				return nil, s.at.Errorf("unknown key %q", key).Hint("choose from SwitchName, Nodes, Switches, LinkSpeed; a list has no spaces")
			case strings.Trim(value, `"`) == "":
				return nil, s.at.Errorf("%s has no value", key).Hint("write %s=VALUE, or leave it out", key)
			case s.values[strings.ToLower(key)] != "":
				return nil, s.at.Errorf("%s is given twice", key).Hint("give each switch a line, and each key one list, as in Nodes=a[1-2],b[1-3]")
			}
			s.values[strings.ToLower(key)] = strings.Trim(value, `"`)
		}
		switch {
		case len(s.values) == 0:
		case s.values["switchname"] == "":
			return nil, s.at.Errorf("this line names no switch").Hint("begin it with SwitchName=")
		default:
			all = append(all, s)
		}
	}
	return all, nil
}
