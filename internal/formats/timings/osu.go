package timings

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/table"
)

var (
	// osuTitle has the library, such as MPI, MPI-CUDA, MPI_Put or NCCL, and the rest of the test's name.
	osuTitle     = regexp.MustCompile(`(?i)#\s*OSU\s+(\S+?)\s+(.*?)\s*Test`)
	osuHeading   = regexp.MustCompile(`(?i)^#\s*(?:size|datatype|avg)\b`)
	osuGPU       = regexp.MustCompile(`(?i)^mpi-|ccl`)
	osuBuffers   = regexp.MustCompile(`(?i)(?:Buffer|Memory)\s+on\s+(\w+).*\s+on\s+(\w+)`)
	osuPairs     = regexp.MustCompile(`(?i)pairs:\s*(\d{1,9})\s*\]\s*\[\s*window\s+size:\s*64\b`)
	osuDatatypes = regexp.MustCompile(`(?i)Transmit\s+Size`)
	osuSpellings = strings.NewReplacer("all-to-all", "alltoall", " personalized exchange", "", " latency", "")
)

// osuCall returns the call that a section times, or why it cannot be fitted.
func osuCall(section []table.Line) (_ Timing, problem *diag.Error) {
	title := section[0]
	found := osuTitle.FindStringSubmatch(title.Text)
	library, test := strings.ToLower(found[1]), strings.Join(strings.Fields(found[2]), " ")
	name := "OSU's " + found[1] + " " + test + " test"
	isOnGPUs := osuGPU.MatchString(library)
	if buffers := firstMatch(section, osuBuffers); buffers != nil {
		isOnGPUs = strings.Contains(library, "ccl") || !strings.EqualFold(buffers[1], "host") || !strings.EqualFold(buffers[2], "host")
	}
	var t Timing
	t.Call, t.IsVector = lookUp(calls, osuSpellings.Replace(strings.ToLower(test)))
	if strings.EqualFold(test, "bandwidth") || strings.EqualFold(test, "multiple bandwidth / message rate") && statedCount(section, osuPairs) == 1 {
		t.Call = Stream
	}
	switch {
	case isOnGPUs:
		return t, onGPUs(title, name)
	case t.Call == "" || library != "mpi" && !strings.HasPrefix(library, "mpi-"):
		return t, title.At.Errorf("%s is not one that can be fitted", name).Hint("give osu_latency, osu_bw, or a blocking collective such as osu_allreduce")
	case firstMatch(section, osuDatatypes) != nil:
		return t, title.At.Errorf("%s sent derived datatypes, whose packing is not modelled", name).Hint("run it without -D")
	}
	return t, nil
}

func (s *Set) readOSU(section []table.Line) {
	kind, problem := osuCall(section)
	if problem != nil {
		s.passOver(problem)
		return
	}
	t := s.osuTable(section, kind.Call)
	size, value := t.Counts("size"), t.Numbers("value")
	decimals := 0
	s.addRows(t, func(r *table.Row) Timing {
		timing := kind
		timing.At, timing.Bytes = r.At, optional(r, size, r.Count)
		measured := positive(r, value)
		timing.Seconds = measured * 1e-6
		if kind.Call == Stream {
			timing.Seconds = float64(timing.Bytes) / (measured * 1e6)
		}
		isLast := r.At.Line == section[len(section)-1].At.Line
		switch {
		case strings.Contains(strings.ToLower(r.At.Text), "fail"):
			r.Fail("find out why the data arrived damaged", "OSU's validation of the data failed")
		case kind.Call == Stream && timing.Bytes == 0:
			r.Fail("remove the line", "messages of 0 B have no bandwidth")
		case isLast && decimalsOf(r.Text(value)) < decimals:
			r.Fail("give the whole output", "this value has fewer decimals than the one before: the output seems to be cut short")
		}
		decimals = decimalsOf(r.Text(value))
		return timing
	})
}

// osuTable returns the table in a section. A barrier's has one number, and no sizes.
func (s *Set) osuTable(section []table.Line, call string) *table.Table {
	if call != "barrier" {
		return table.Printed(section[0].At, []string{"size", "value"}, s.tableRows(section[1:], osuHeading.MatchString)...)
	}
	rows := slices.DeleteFunc(slices.Clone(section), func(l table.Line) bool { return !numberWord.MatchString(strings.Fields(l.Text)[0]) })
	return table.Printed(section[0].At, []string{"value"}, rows[:min(len(rows), 1)]...)
}

func decimalsOf(number string) int {
	if mark := strings.LastIndexAny(number, ".,"); mark >= 0 {
		return len(number) - mark - 1
	}
	return 0
}
