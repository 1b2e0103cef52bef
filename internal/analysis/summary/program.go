package summary

import (
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

func phases(r *result.Result) Section {
	return timeShares(Section{ID: "phases", Title: "The average rank's time by phase"}, r, r.Phases, "")
}

func callSites(r *result.Result) Section {
	return timeShares(Section{ID: "call-sites", Title: "The average rank's time by call site"}, r, r.CallSites, " beforehand")
}

// timeShares says where a recorded program's time goes, if the run is explained.
func timeShares(s Section, r *result.Result, shares []workload.Share, when string) Section {
	if r.CriticalPath == nil {
		return s
	}
	t := Table{Shown: 6}
	for _, share := range shares {
		use := fmt.Sprintf("%s in %s, %s computing", withShare(share.MPI, r.Seconds), units.Count(share.Calls, "MPI call"), withShare(share.Compute, r.Seconds))
		if share.Blocked > 0 {
			use += " and " + withShare(share.Blocked, r.Seconds) + " blocked"
		}
		t.Add(share.Name, use+when)
	}
	s.AddTable(t)
	return s
}
