package fabric

import (
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/network/myrinet"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

var myrinetSwitchSizes = []int32{4, 8, 16}

// CheckMyrinet holds a network that has Myrinet's wire format to Myrinet's switches.
func (f *Fabric) CheckMyrinet(warnings *diag.Warnings) error {
	if f.Myrinet == nil {
		return nil
	}
	most := int32(myrinet.MostPorts)
	if f.Myrinet.Relative() {
		most = myrinet.MostRelativePorts
	}
	var odd []string
	g := f.ScaleOut()
	for node := g.Ends; node < g.Nodes(); node++ {
		first, end := g.Ports(node)
		// A generated switch has only the ports that it uses.
		isReal := slices.Contains(myrinetSwitchSizes, end-first) || f.Kind != "wired" && end-first <= slices.Max(myrinetSwitchSizes)
		switch {
		case strings.HasSuffix(g.Name(node), "/"+topology.IdealSwitch):
		case end-first > most:
			return f.Myrinet.At("ports").Errorf("%s has %d ports, but a route byte reaches %d with %s ports", g.Name(node), end-first, most, f.Myrinet.Ports).
				Hint("use smaller switches, or leave out machine.myrinet")
		case !isReal:
			odd = append(odd, g.Name(node))
		}
	}
	if odd != nil {
		warnings.Addf("Myrinet's switches have 4, 8 or 16 ports, unlike %s", diag.List(odd, 4))
	}
	return nil
}
