package cli

import (
	"fmt"
	"strings"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// describeFindings gives the verdicts alone, since a warning has the figures of each.
func describeFindings(findings []cutthrough.Finding) (text string) {
	for _, f := range findings {
		verdict, _, _ := strings.Cut(f.Text, ": ")
		text += strings.ToUpper(verdict[:1]) + verdict[1:] + ".\n"
	}
	return text
}

// describeAssumptions leaves out those whose share rounds to nothing.
func describeAssumptions(assumptions []cutthrough.Assumption) (text string) {
	for _, a := range assumptions {
		if a.Share >= 0.005 {
			text += wrap("", fmt.Sprintf("%.0f%% of the time rests on a typical value, %s, for %s, which the machine does not state.", 100*a.Share, units.Bandwidth(a.Value), a.Key))
		}
	}
	return text
}

func describeUnused(unused []cutthrough.Unused) string {
	const mostShown = 24
	if len(unused) == 0 {
		return ""
	}
	keys := make([]string, len(unused))
	for i, u := range unused {
		keys[i] = diag.Printable(u.Key)
	}
	return wrap("", "No effect in this run: "+diag.List(keys, mostShown)+".")
}
