package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// mostDeadCables bounds the marks beyond those of the findings themselves.
const mostDeadCables = 16

// markData is the place of a finding, or a port of a deadlock's cycle. The map skips a place that is neither a node nor a port.
type markData struct {
	Place string `json:"place"`
	Text  string `json:"text"`
	// IsCable tells a host's cable from the host, which has the same name.
	IsCable bool `json:"isCable,omitempty"`
	IsStuck bool `json:"isStuck,omitempty"`
}

var bottleneckPlace = regexp.MustCompile(`^(?:the link from (.*?) to .*|.*(?:, on| of) (.*))$`)

// locate returns findings whose places are nodes and ports that the page can show, where they have any.
func locate(run explain.Run, findings []workload.Finding) []workload.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		switch f := &findings[i]; f.Kind {
		case workload.Interference:
			f.Where = "" // A job may have the name of a host.
		case workload.Overloaded:
			f.Where = bottleneckPlace.ReplaceAllString(f.Where, "$1$2")
		case workload.DeadLink:
			// A cable that was removed is not drawn, so its switch stands for it.
			for port, peer := range run.Fabric.Peer {
				if peer == topology.Unused && run.Fabric.PortName(int32(port)) == f.Where {
					f.Where = run.Fabric.Name(drawnAs(run.Fabric.Graph, run.Fabric.Owner[port]))
				}
			}
		}
	}
	return findings
}

func marksOf(run explain.Run, r *result.Result) []markData {
	marks := []markData{}
	for _, f := range r.Findings {
		isCable := f.Kind == workload.SlowLink || f.Kind == workload.DeadLink
		marks = append(marks, markData{Place: f.Where, Text: strings.ReplaceAll(f.Kind, "-", " "), IsCable: isCable})
	}
	// One finding stands for all the cables that died, and names only the worst.
	g, most := run.Fabric, len(marks)+mostDeadCables
	for i, peer := range g.Peer {
		if port := int32(i); peer > port && g.FailsAt(port, 0) < run.Time && len(marks) < most && !isMarked(g.Graph, marks, port) {
			marks = append(marks, markData{Place: g.PortName(port), Text: "dead link", IsCable: true})
		}
	}
	if r.Deadlock != nil {
		for _, port := range r.Deadlock.Cycle {
			marks = append(marks, markData{Place: port, Text: "stuck", IsCable: true, IsStuck: true})
		}
	}
	return marks
}

// isMarked reports whether either end of a port's cable has a mark.
func isMarked(g *topology.Graph, marks []markData, port int32) bool {
	return slices.ContainsFunc(marks, func(m markData) bool { return m.Place == g.PortName(port) || m.Place == g.PortName(g.Peer[port]) })
}
