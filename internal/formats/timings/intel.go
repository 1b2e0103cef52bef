package timings

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/formats/table"
)

var (
	intelTitle   = regexp.MustCompile(`(?i)#\s*Benchmarking\s+(\S+)`)
	intelHeader  = regexp.MustCompile(`(?i)^#(?:bytes|repetitions)\s`)
	intelRanks   = regexp.MustCompile(`(?i)#processes\s*=\s*(\d{1,9})`)
	intelIdle    = regexp.MustCompile(`(?i)\(\s*(\d{1,9})\s+additional\s+process`)
	intelLargest = regexp.MustCompile(`(?i)Maximum\s+message\s+length\s+in\s+bytes\s*:\s*(\d{1,10})`)
	intelGPU     = regexp.MustCompile(`(?i)part\s*\(GPU\)|IMB-\w+-GPU`)
	intelOnHosts = regexp.MustCompile(`(?i)-mem_alloc_type[\s=]+(?:cpu|host)`)
)

// intelFailures gives the reason and the remedy for each word that IMB prints in place of a size's timings.
var intelFailures = map[string][2]string{
	"time-out":     {"IMB reached its time limit, and did not time this size", "raise the limit with -time"},
	"out-of-mem":   {"IMB reached its memory limit, and did not time this size", "raise the limit with -mem"},
	"int-overflow": {"IMB's counts overflowed, and it did not time this size", "time this size with fewer ranks"},
}

// readIntel reads one benchmark's section. The banner is what IMB printed above all its tables.
func (s *Set) readIntel(section, banner []table.Line) {
	title := section[0]
	name := intelTitle.FindStringSubmatch(title.Text)[1]
	kind := Timing{Ranks: statedCount(section, intelRanks), IdleRanks: statedCount(section, intelIdle)}
	kind.Call, kind.IsVector = lookUp(calls, strings.ToLower(name))
	header := slices.IndexFunc(section, func(l table.Line) bool { return intelHeader.MatchString(l.Text) })
	switch {
	case firstMatch(banner, intelGPU) != nil && firstMatch(banner, intelOnHosts) == nil:
		s.passOver(onGPUs(title, "IMB's "+name))
	case kind.Call == "":
		s.passOver(title.At.Errorf("IMB's %s is not a test that can be fitted", name).Hint("give PingPong, or a blocking collective such as Allreduce"))
	case kind.Call == OneWay && kind.Ranks > 2:
		s.passOver(title.At.Errorf("this %s has %d ranks, whose pairs may share links", name, kind.Ranks).Hint("run it with two ranks"))
	case header < 0:
		s.passOver(nothingFollows(title.At, "table"))
	default:
		rows := s.tableRows(section[header+1:], intelHeader.MatchString)
		s.addIntelRows(table.Printed(title.At, strings.Fields(section[header].Text), rows...), kind, int64(statedCount(banner, intelLargest)))
	}
}

func (s *Set) addIntelRows(t *table.Table, kind Timing, largest int64) {
	size, time, defects := t.Counts("bytes"), t.Numbers("t_usec", "t_avg_usec"), t.Numbers("defects")
	if time == table.Absent || size == table.Absent && kind.Call != "barrier" {
		s.passOver(t.Header.Errorf("this table lacks the column #bytes, or both t[usec] and t_avg[usec]").Hint("give the output as IMB wrote it"))
		return
	}
	t.Numbers(t.Names[len(t.Names)-1]) // Only a row that reaches the last column is sure to have its time whole.
	var last Timing
	isExplained := false
	s.addRows(t, func(r *table.Row) Timing {
		for word, failure := range intelFailures {
			if strings.Contains(strings.ToLower(r.At.Text), word) {
				r.Problem = r.At.Errorf("%s", failure[0]).Hint("%s", failure[1])
			}
		}
		last = kind
		last.At, last.Bytes = r.At, optional(r, size, r.Count)
		// A collective of nothing returns at once.
		if last.Bytes > 0 || kind.Call == OneWay || kind.Call == "barrier" {
			last.Seconds = positive(r, time) * 1e-6
		}
		if optional(r, defects, r.Number) != 0 {
			r.Fail("find out why the data arrived damaged", "IMB's check of the data failed")
		}
		isExplained = r.Problem != nil
		return last
	})
	if last.Call == OneWay && last.Bytes < largest && !isExplained {
		s.passOver(last.At.Errorf("the sizes from here to %d B are missing: the output seems to be cut short", largest).Hint("give the whole output"))
	}
}
