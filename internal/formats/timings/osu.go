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

// osuCollectivesOnGPUs gives the names that nccl-tests has for them.
var osuCollectivesOnGPUs = map[string]string{"allreduce": allReduce, "allgather": allGather, "alltoall": allToAll, "bcast": broadcast, "reduce": reduce}

// osuCall returns the call that a section times and whether its buffers are on GPUs, or why it cannot be fitted.
func osuCall(section []table.Line) (t GPUTiming, isOnGPUs bool, problem *diag.Error) {
	title := section[0]
	found := osuTitle.FindStringSubmatch(title.Text)
	library, test := strings.ToLower(found[1]), strings.Join(strings.Fields(found[2]), " ")
	name := "OSU's " + found[1] + " " + test + " test"
	isByNCCL := strings.Contains(library, "ccl")
	t.IsByMPI = library == "mpi" || strings.HasPrefix(library, "mpi-")
	// Without the line about its buffers, a build for GPUs may have used any.
	isOnGPUs, isDeviceToDevice := osuGPU.MatchString(library), false
	if buffers := firstMatch(section, osuBuffers); buffers != nil {
		places := strings.ToLower(buffers[1] + " " + buffers[2])
		isOnGPUs, isDeviceToDevice = isByNCCL || places != "host host", places == "device device"
	}
	t.Call, t.IsVector = lookUp(calls, osuSpellings.Replace(strings.ToLower(test)))
	if strings.EqualFold(test, "bandwidth") || strings.EqualFold(test, "multiple bandwidth / message rate") && statedCount(section, osuPairs) == 1 {
		t.Call = Stream
	}
	isOfPair := t.Call == OneWay || t.Call == Stream
	if isByNCCL && !isOfPair {
		t.Call = osuCollectivesOnGPUs[t.Call]
		t.IsPerRank = t.Call == allGather || t.Call == allToAll
	}
	switch {
	case isOnGPUs && !isByNCCL && !(isOfPair && isDeviceToDevice):
		problem = onGPUs(title, name)
	case t.Call == "" || !t.IsByMPI && !isByNCCL:
		problem = title.At.Errorf("%s is not one that can be fitted", name).Hint("give osu_latency, osu_bw, or a blocking collective such as osu_allreduce")
	case firstMatch(section, osuDatatypes) != nil:
		problem = title.At.Errorf("%s sent derived datatypes, whose packing is not modelled", name).Hint("run it without -D")
	}
	return t, isOnGPUs, problem
}

func (s *Set) readOSU(section []table.Line) {
	kind, isOnGPUs, problem := osuCall(section)
	if problem != nil {
		s.passOver(problem)
		return
	}
	before := len(s.Timings)
	s.addOSURows(section, kind.Timing)
	if isOnGPUs {
		for _, kind.Timing = range s.Timings[before:] {
			s.OnGPUs = append(s.OnGPUs, kind)
		}
		s.Timings = s.Timings[:before]
	}
}

func (s *Set) addOSURows(section []table.Line, kind Timing) {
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
