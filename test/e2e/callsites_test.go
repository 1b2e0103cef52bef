package e2e

import (
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

func TestTheCallSitesOfACxxProgramAreDemangled(t *testing.T) {
	sites := e2e.Run(t, []string{"hosts=8", "network=flow"}, "fat-tree", testkit.Shared(t, "data/recordings/lj-8.trace")).CallSites
	if want := "MPI_Irecv at LAMMPS_NS::CommBrick::reverse_comm+0x2e9"; sites[0].Name != want {
		t.Errorf("got %q, want %q", sites[0].Name, want)
	}
	for _, site := range sites {
		if strings.Contains(site.Name, "_Z") {
			t.Error(site.Name)
		}
	}
}
