package chakra

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
)

const (
	groupsExample = `{"1": [0, 1], "2": [2, 3]}`
	// groupsNode is the name of the node in which PyTorch lists a rank's groups.
	groupsNode = "process_group:init"
)

// sourceTrace matches the JSON from which a trace was converted, which may have the name of the file of groups.
var sourceTrace = regexp.MustCompile(`"(schema|schemaVersion|traceEvents)"\s*:`)

// readGroups reads the file of groups that the user named, or else the one beside the ranks' files, if there is one.
func (r *reader) readGroups(ctx context.Context, path, folder, prefix string) error {
	if r.groupFile = cmp.Or(path, filepath.Join(folder, cmp.Or(prefix, "groups")+".json")); path == "" {
		if _, err := fileio.Stat(ctx, r.groupFile); err != nil || sourceTrace.Match(fileio.Head(ctx, r.groupFile, headSize)) {
			return nil
		}
	}
	at := diag.Pos{File: r.groupFile}
	text, err := fileio.Read(ctx, r.groupFile, at, gputrace.LargestRecord)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &r.listed); err != nil {
		problem := "this is not a map from names to lists of ranks"
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at.Line, problem = 1+bytes.Count(text[:syntax.Offset], []byte("\n")), "this is not JSON: "+err.Error()
		}
		return at.Errorf("cannot read the groups: %s", problem).Hint("write them as %s", groupsExample)
	}
	for _, name := range slices.Sorted(maps.Keys(r.listed)) {
		if !r.noteRanks(r.listed[name]) {
			return at.Errorf("group %q lists a rank twice, or one that is negative or too large", name).Hint("write the groups as %s", groupsExample)
		}
	}
	return nil
}

// noteRanks takes a group's ranks as a sign of the program's size, and reports whether they are sound.
func (r *reader) noteRanks(ranks []int32) bool {
	if len(ranks) > 0 {
		r.WorldSize = max(r.WorldSize, int(slices.Max(ranks))+1)
	}
	return gputrace.AreRanks(ranks)
}

// addGroups takes the groups that a node of metadata lists.
func (f *rankReader) addGroups() error {
	values, err := f.record.inputValues()
	var groups []struct {
		Name  string  `json:"pg_name"`
		Ranks []int32 `json:"ranks"`
		Size  int     `json:"group_size"`
	}
	// The JSON is the one string in a printed Python list.
	if err != nil || len(values) < 4 || json.Unmarshal([]byte(strings.ReplaceAll(values[2:len(values)-2], `\"`, `"`)), &groups) != nil {
		f.warnings.Addf("%s: node %d should list the process groups, but cannot be read", f.rank.At(), f.record.id)
		return nil
	}
	for _, g := range groups {
		if !f.noteRanks(g.Ranks) || g.Size > gputrace.MostRanks {
			return f.rank.At().Errorf("node %d gives group %q a rank twice, or one that is negative or too large", f.record.id, g.Name).Hint("convert the trace again")
		}
		f.own[g.Name], f.WorldSize = g.Ranks, max(f.WorldSize, g.Size)
	}
	return nil
}

// findGroup returns the group of a collective. The file of groups overrides the rank's own list.
func (f *rankReader) findGroup(name string, n *gputrace.Node) (*gputrace.Group, error) {
	name = cmp.Or(name, "0")
	ranks, isKnown := f.listed[name]
	if !isKnown {
		ranks, isKnown = f.own[name]
	}
	if !isKnown && name != "0" {
		return nil, f.rank.At().Errorf("%s is a collective of group %q, whose ranks are listed nowhere", n, name).
			Hint("list them in %s, as in %s, or name such a file with --set workload.groups=FILE", f.groupFile, groupsExample)
	}
	if len(ranks) == 0 {
		ranks = nil
	}
	return f.Group(name, ranks), nil
}
