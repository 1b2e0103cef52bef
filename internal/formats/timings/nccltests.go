package timings

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/table"
)

// The calls of nccl-tests, under its own names.
const (
	allReduce     = "all_reduce"
	allGather     = "all_gather"
	reduceScatter = "reduce_scatter"
	allToAll      = "alltoall"
	sendRecv      = "sendrecv"
	broadcast     = "broadcast"
	reduce        = "reduce"
)

// A test of nccl-tests has up to three titles: its name, which old versions leave out; its settings, with the ranks under
// them; and its table's header. An excerpt may have only the last.
const ncclTitles = `Collective[ \t]+test[ \t]+starting|nThread[ \t]+\d|size[ \t]+count[ \t]+type\b`

var (
	ncclName     = regexp.MustCompile(`(?i)#\s*Collective\s+test\s+starting:?\s*(\w*?)(?:_perf\w*)?(?:\W|$)`)
	ncclSettings = regexp.MustCompile(`(?i)#\s*nThread\s`)
	ncclHeader   = regexp.MustCompile(`(?i)#\s*(size\s+count\s+type\b.*)`)
	ncclRank     = regexp.MustCompile(`(?i)#\s*Rank\s+(\d{1,7})\s+(?:Group\s+(\d+)\s+)?Pid\s+\d+\s+on\s+(\S+)\s+device\s+\d+\s+(?:\[\S*\]\s*)?(.*)`)
	ncclFailure  = regexp.MustCompile(`(?i)Out\s+of\s+bounds\s+values\s*:\s*\d+\s+FAILED`)
)

// An ncclTest is what the titles above a table have said.
type ncclTest struct {
	// title is the first of them. Its Line is 0 if there is none.
	title diag.Pos
	name  string
	// hosts gives the host of each rank that is listed.
	hosts   map[int]string
	ranks   int
	device  string
	isSplit bool
}

func isOfNCCLTests(title table.Line) bool {
	return ncclName.MatchString(title.Text) || ncclSettings.MatchString(title.Text) || ncclHeader.MatchString(title.Text)
}

// readNCCLTests reads one section of a test, and returns what the sections that follow need to know.
func (s *Set) readNCCLTests(section []table.Line, test ncclTest) ncclTest {
	title := section[0]
	if ncclHeader.MatchString(title.Text) {
		s.readNCCLTable(section, test)
		return ncclTest{}
	}
	name := ncclName.FindStringSubmatch(title.Text)
	if name != nil || test.hosts != nil {
		s.endNCCLTest(test)
		test = ncclTest{}
	}
	if test.title = cmp.Or(test.title, title.At); name != nil {
		test.name = strings.ToLower(name[1])
	}
	for _, l := range section {
		if found := ncclRank.FindStringSubmatch(l.Text); found != nil {
			if test.hosts == nil {
				test.hosts = map[int]string{}
			}
			rank, _ := strconv.Atoi(found[1]) // The pattern allows only a few digits.
			test.hosts[rank], test.ranks, test.device = found[3], max(test.ranks, rank+1), found[4]
			test.isSplit = test.isSplit || strings.Trim(found[2], "0") != ""
		}
	}
	return test
}

// endNCCLTest names a test that has had no table.
func (s *Set) endNCCLTest(test ncclTest) {
	if test.title.Line != 0 {
		s.passOver(nothingFollows(test.title, "table"))
	}
}

// nodes returns 0 unless every rank is listed.
func (test ncclTest) nodes() int {
	distinct := map[string]bool{}
	for _, host := range test.hosts {
		distinct[host] = true
	}
	if len(test.hosts) < test.ranks {
		return 0
	}
	return len(distinct)
}

// An ncclRow holds the cells of a row that tell one collective from another.
type ncclRow struct {
	bytes, count, algorithmRate, busRate float64
	reduces, hasRoot                     bool
	// skipsInPlace is set if the data were checked out of place alone, and checksInPlace if in place too.
	skipsInPlace, checksInPlace bool
}

func (s *Set) readNCCLTable(section []table.Line, test ncclTest) {
	header := section[0].At
	names := strings.Fields(strings.ToLower(ncclHeader.FindStringSubmatch(section[0].Text)[1]))
	lines := s.tableRows(section[1:], func(text string) bool { return strings.HasPrefix(text, "#") })
	for i := range lines {
		lines[i].Text = withAllColumns(lines[i].Text, slices.Contains(names, "root"))
	}
	t := table.Printed(header, strings.Fields("size count type redop root time algbw busbw wrong in_time in_algbw in_busbw in_wrong"), lines...)
	size, count, time, algorithmRate, busRate := t.Counts("size"), t.Counts("count"), t.Numbers("time"), t.Numbers("algbw"), t.Numbers("busbw")
	redop, root, wrong, wrongInPlace := t.Texts("redop"), t.Texts("root"), t.Texts("wrong"), t.Texts("in_wrong")
	hasFailed := firstMatch(section, ncclFailure) != nil
	var fastest ncclRow
	var found Set
	found.addRows(t, func(r *table.Row) Timing {
		timing := Timing{At: r.At, Bytes: r.Count(size), Seconds: positive(r, time) * 1e-6}
		isChecked := func(column table.Column) bool { return numberWord.MatchString(r.Text(column)) }
		row := ncclRow{
			float64(timing.Bytes), r.Amount(count), r.Amount(algorithmRate), r.Amount(busRate), !strings.EqualFold(r.Text(redop), "none"),
			!strings.HasPrefix(r.Text(root), "-"), isChecked(wrong) && strings.EqualFold(r.Text(wrongInPlace), "N/A"), isChecked(wrongInPlace),
		}
		// The rate is printed to two decimals, and the time to at least three digits.
		if rate := row.bytes / timing.Seconds / 1e9; math.Abs(rate-row.algorithmRate) > 0.011+0.02*rate {
			r.Fail("give the output as nccl-tests wrote it, with times in us", "algbw is not the size over the time")
		}
		if slices.Contains(names, "#wrong") && isChecked(wrong) && r.Number(wrong) != 0 || hasFailed && !slices.Contains(names, "#wrong") {
			r.Fail("find out why the data arrived damaged", "the check of the data failed")
		}
		if r.Problem == nil && row.algorithmRate >= fastest.algorithmRate {
			fastest = row
		}
		return timing
	})
	s.Unusable = append(s.Unusable, found.Unusable...)
	if found.Timings == nil {
		return
	}
	kind, problem := test.identify(fastest, header)
	if problem != nil {
		s.passOver(problem)
		return
	}
	for _, timing := range found.Timings {
		if kind.At, kind.Bytes, kind.Seconds = timing.At, timing.Bytes, timing.Seconds; kind.Bytes > 0 {
			s.OnGPUs = append(s.OnGPUs, kind)
		}
	}
}

// withAllColumns adds to a row the redop and the root that old versions leave out or blank.
func withAllColumns(row string, hasRoot bool) string {
	const redop, root = 3, 4
	words := strings.Fields(row)
	if len(words) <= root {
		return row
	}
	if numberWord.MatchString(words[redop]) {
		words = slices.Insert(words, redop, "none")
	}
	if !hasRoot {
		words = slices.Insert(words, root, "-1")
	}
	return strings.Join(words, " ")
}

// identify returns a test's call, and its ranks and nodes as far as they show, given its fastest row.
func (test ncclTest) identify(row ncclRow, header diag.Pos) (GPUTiming, *diag.Error) {
	const nameIt = `put a line such as "# Collective test starting: %s_perf" at the top of this test's output`
	kind := GPUTiming{Device: test.device}
	candidates := []string{test.name}
	if test.name == "" {
		candidates = row.candidates(test.ranks)
	}
	switch {
	case test.isSplit:
		return kind, header.Errorf("the ranks of this test were split into groups").Hint("run it without NCCL_TESTS_SPLIT")
	case len(candidates) > 1:
		return kind, header.Errorf("this table does not name its collective, which may be %s", strings.Join(candidates, " or ")).Hint(nameIt, candidates[0])
	case !slices.Contains([]string{allReduce, allGather, reduceScatter, allToAll, sendRecv, broadcast, reduce}, candidates[0]):
		return kind, header.Errorf("this test, of %s, is not one that can be fitted", diag.Printable(candidates[0])).
			Hint("give all_reduce_perf, all_gather_perf, reduce_scatter_perf, alltoall_perf, sendrecv_perf, broadcast_perf or reduce_perf")
	}
	// An excerpt may list only some of the ranks.
	if kind.Call = candidates[0]; test.ranks > 0 && row.suits(kind.Call, test.ranks) {
		kind.Ranks, kind.Nodes = test.ranks, test.nodes()
	} else {
		kind.Ranks = row.ranks(kind.Call)
	}
	return kind, nil
}

// candidates lists the collectives that a row may be of. The listed ranks may be 0.
func (row ncclRow) candidates(ranks int) []string {
	const largestElement = 8
	// The count is that of one rank's part if the buffer has one for each.
	hasParts := row.bytes > largestElement*row.count || row.busRate < row.algorithmRate-0.015
	byCheck := func(checked, unchecked string) []string {
		switch {
		case row.skipsInPlace:
			return []string{unchecked}
		case row.checksInPlace:
			return []string{checked}
		}
		return []string{checked, unchecked}
	}
	switch {
	case row.hasRoot && hasParts:
		return []string{"gather or scatter"}
	case row.hasRoot && row.reduces:
		return []string{reduce}
	case row.hasRoot:
		return []string{broadcast}
	case hasParts && row.reduces:
		return []string{reduceScatter}
	case hasParts:
		return byCheck(allGather, allToAll)
	case row.busRate > row.algorithmRate+0.015:
		return []string{allReduce}
	case !row.reduces || ranks > 2 && !row.suits(allReduce, ranks):
		return []string{sendRecv}
	}
	return byCheck(allReduce, sendRecv)
}

// suits reports whether a row's bus bandwidth is that of a call on so many ranks, within the rounding of its two decimals.
func (row ncclRow) suits(call string, ranks int) bool {
	factor := 1.0
	switch others := float64(ranks-1) / float64(ranks); call {
	case allReduce:
		factor = 2 * others
	case allGather, reduceScatter, allToAll:
		factor = others
	}
	return math.Abs(row.busRate-factor*row.algorithmRate) <= 0.0051*(1+factor)
}

// ranks returns the only number of ranks that suits a row, or 0.
func (row ncclRow) ranks(call string) int {
	others := row.busRate / row.algorithmRate
	if call == allReduce {
		others /= 2
	}
	if !(others > 0 && others < 1-1e-6) {
		return 0
	}
	ranks := int(math.Round(1 / (1 - others)))
	if !row.suits(call, ranks) || row.suits(call, ranks+1) || row.suits(call, max(ranks-1, 1)) {
		return 0
	}
	return ranks
}
