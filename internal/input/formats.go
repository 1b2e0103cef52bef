package input

import (
	"path/filepath"
	"regexp"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/formats/cabling"
	"github.com/cutthrough-sim/cutthrough/internal/formats/goal"
	"github.com/cutthrough-sim/cutthrough/internal/formats/hpl"
	"github.com/cutthrough-sim/cutthrough/internal/formats/simgrid"
	"github.com/cutthrough-sim/cutthrough/internal/workload/script"
)

// A format is either read whole into a model's tree, or left for a kind of workload to read.
type format struct {
	recognises func(path string, head []byte) bool
	read       func(text []byte, path string, warnings *diag.Warnings) (*document.Node, error)
	workload   string
}

var (
	statesVersion = regexp.MustCompile(`(^|[\r\n{,])\s*["']?cutthrough["']?\s*:`)
	yamlMapping   = regexp.MustCompile(`(^|[\r\n])\s*(\{|["']?[\w-]+["']?\s*:(\s|$))`)
)

// formats has the surest signs first.
var formats = []format{
	{recognises: byHead(simgrid.IsPlatform), read: simgrid.ReadPlatform},
	{recognises: byHead(statesVersion.Match), read: readModel},
	{recognises: byHead(goal.IsSchedule), workload: "goal"},
	{recognises: byHead(script.IsScript), workload: "script"},
	{recognises: byHead(cabling.IsInfiniBand), read: cabling.ReadInfiniBand},
	{recognises: byHead(cabling.IsSlurm), read: cabling.ReadSlurm},
	{recognises: byHead(cabling.IsDOT), read: cabling.ReadDOT},
	{recognises: byHead(hpl.IsInput), read: hpl.ReadInput},
	{recognises: byHead(yamlMapping.Match), read: readModel},
	{recognises: simgrid.IsTrace, workload: "trace"},
}

func byHead(recognises func([]byte) bool) func(string, []byte) bool {
	return func(_ string, head []byte) bool { return recognises(head) }
}

func readModel(text []byte, path string, _ *diag.Warnings) (*document.Node, error) {
	return parseModel(text, path, filepath.Dir(path))
}
