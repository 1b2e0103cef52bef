package endpoint

import (
	"fmt"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// DeadlockRemedy goes with every cycle of ports.
const DeadlockRemedy = "change the routes so that they close no loop, or use more virtual channels: a torus needs two, and other shortest paths up to one for each hop, of at most 64"

// Diagnose does the work of [network.Network.Deadlock]. The level's function adds an edge from each buffer to the channel
// that its first packet holds or waits for, with virtual channels as classes.
func (n *PacketEndpoints) Diagnose(addWaits func(*routing.Dependencies)) error {
	if n.inside == 0 {
		return nil
	}
	waits := routing.NewDependencies(n.Graph, n.Channels)
	addWaits(waits)
	if n.Blame != nil {
		n.Blame.Deadlocked(waits.Next)
	}
	cycle := waits.Cycle()
	if cycle == nil {
		return fmt.Errorf("internal error: %s stopped with no cycle of ports", units.Count(n.inside, "message"))
	}
	return &diag.Deadlock{
		Summary: fmt.Sprintf("the network is stuck, with %s undelivered", units.Count(n.inside, "message")),
		Details: []string{
			"packets fill each of these ports and wait for the next, in a cycle: " + strings.Join(cycle, ", "),
			DeadlockRemedy,
		},
		Cycle: cycle,
	}
}
