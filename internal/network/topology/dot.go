package topology

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// WriteDOT writes the cabling for Graphviz, in a form that reads back as a wired topology. So it leaves out the
// scale-up network, which such a topology does not describe.
func (g *Graph) WriteDOT(to io.Writer) error {
	g = g.ScaleOut()
	w, escape := bufio.NewWriter(to), strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace
	fmt.Fprintln(w, "graph cabling {\n  node [kind=host, shape=ellipse]")
	for _, host := range g.Hosts {
		fmt.Fprintf(w, "  \"%s\"\n", escape(g.Name(host)))
	}
	fmt.Fprintln(w, "  node [kind=switch, shape=box]")
	for node := g.Ends; node < g.Nodes()-g.Forwarders; node++ {
		fmt.Fprintf(w, "  \"%s\"\n", escape(g.Name(node)))
	}
	// Graphviz would look for a port in the node's shape, so ports' numbers are labels.
	for port, peer := range g.Peer {
		if peer > int32(port) && !g.isInnerLink(peer) {
			tail, tailNumber := g.partOf(g.pluggedInto(int32(port)))
			head, headNumber := g.partOf(g.pluggedInto(peer))
			bandwidth := units.Quantity{Value: float64(g.Link[port].Bandwidth) / 1e9}
			fmt.Fprintf(w, "  \"%s\" -- \"%s\" [taillabel=%d, headlabel=%d, bandwidth=\"%s GB/s\", latency=\"%s\"]\n",
				escape(tail), escape(head), tailNumber, headNumber, bandwidth, g.Link[port].Latency.Exact())
		}
	}
	fmt.Fprintln(w, "}")
	return w.Flush()
}

// partOf returns the name of a port's host or switch, and its number there.
func (g *Graph) partOf(port int32) (name string, number int) {
	if !g.IsHost(port) {
		return g.Name(g.Owner[port]), int(g.Number(port))
	}
	if g.HostOf(port) == port {
		return g.Name(port), 0
	}
	return splitPort(g.Name(port))
}
