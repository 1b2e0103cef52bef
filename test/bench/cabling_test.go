package bench

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

// A cabling is a site's network, as the switches that each switch is cabled to, and the hosts of each.
type cabling struct {
	trunks   [][2]int
	switchOf []int
	switches int
}

func (c *cabling) join(a, b int) {
	c.trunks, c.switches = append(c.trunks, [2]int{a, b}), max(c.switches, a+1, b+1)
}

func withHosts(hosts, perSwitch int) (c *cabling, leaves int) {
	c = new(cabling)
	for host := range hosts {
		c.switchOf = append(c.switchOf, host/perSwitch)
	}
	return c, (hosts + perSwitch - 1) / perSwitch
}

// fatTree has leaves of 20 hosts and so many uplinks, in pods of 20 leaves. It lacks a share of its trunks.
func fatTree(levels, uplinks int, missing float64) func(hosts int) *cabling {
	return func(hosts int) *cabling {
		c, leaves := withHosts(hosts, 20)
		width, rng := 20, rand.New(rand.NewPCG(1, 2))
		if levels == 2 {
			width = leaves
		}
		pods := (leaves + width - 1) / width
		join := func(a, b int) {
			if rng.Float64() >= missing {
				c.join(a, b)
			}
		}
		for leaf := range leaves {
			for up := range uplinks {
				join(leaf, leaves+leaf/width*uplinks+up)
			}
		}
		for middle := 0; levels == 3 && middle < pods*uplinks; middle++ {
			for up := range uplinks {
				join(leaves+middle, leaves+pods*uplinks+middle%uplinks*uplinks+up)
			}
		}
		return c
	}
}

// withStorage is a damaged fat tree with hosts on two of its spines, whose routes close a few cycles.
func withStorage(hosts int) *cabling {
	c := fatTree(3, 10, 0.05)(hosts)
	c.switchOf = append(c.switchOf, c.switches-1, c.switches-2)
	return c
}

// dragonfly has groups of 16 switches, each with 8 hosts and 10 global cables.
func dragonfly(hosts int) *cabling {
	const size, globals = 16, 10
	groups := (hosts + 8*size - 1) / (8 * size)
	c, _ := withHosts(hosts, 8)
	for s := range groups * size {
		for other := s / size * size; other < s; other++ {
			c.join(other, s)
		}
		for cable := range globals / 2 {
			c.join(s, (s/size+1+(s%size*globals/2+cable)%(groups-1))%groups*size+(s+cable)%size)
		}
	}
	return c
}

func torus(perSwitch int) func(hosts int) *cabling {
	return func(hosts int) *cabling {
		c, leaves := withHosts(hosts, perSwitch)
		x := int(math.Round(math.Cbrt(float64(leaves))))
		z := (leaves + x*x - 1) / (x * x)
		for s := range x * x * z {
			c.join(s, s/x*x+(s+1)%x)
			c.join(s, s/(x*x)*x*x+(s+x)%(x*x))
			c.join(s, (s+x*x)%(x*x*z))
		}
		return c
	}
}

// irregular joins switches of 10 hosts in a ring, and gives each three more cables at random.
func irregular(hosts int) *cabling {
	c, leaves := withHosts(hosts, 10)
	rng := rand.New(rand.NewPCG(3, 4))
	for s := range leaves {
		c.join(s, (s+1)%leaves)
		for range 3 {
			c.join(s, (s+2+rng.IntN(leaves/2-2))%leaves)
		}
	}
	return c
}

// A plug is one end of a cable.
type plug struct {
	name string
	port int
}

// cables numbers each part's ports from 1, and counts them.
func (c *cabling) cables() (cables [][2]plug, ports map[string]int) {
	ports = map[string]int{}
	take := func(prefix string, number int) plug {
		name := fmt.Sprint(prefix, number)
		ports[name]++
		return plug{name, ports[name]}
	}
	for host, s := range c.switchOf {
		cables = append(cables, [2]plug{take("n", host), take("s", s)})
	}
	for _, trunk := range c.trunks {
		cables = append(cables, [2]plug{take("s", trunk[0]), take("s", trunk[1])})
	}
	return cables, ports
}

// eachSwitch visits the switches as Slurm lists them, with one cable to each child.
func (c *cabling) eachSwitch(visit func(s int, nodes, children string)) {
	nodes, children := make([][]string, c.switches), make([][]string, c.switches)
	for host, s := range c.switchOf {
		nodes[s] = append(nodes[s], fmt.Sprint("n", host))
	}
	for _, trunk := range c.trunks {
		child, parent := fmt.Sprint("s", min(trunk[0], trunk[1])), max(trunk[0], trunk[1])
		if !slices.Contains(children[parent], child) {
			children[parent] = append(children[parent], child)
		}
	}
	for s := range c.switches {
		visit(s, strings.Join(nodes[s], ","), strings.Join(children[s], ","))
	}
}

func (c *cabling) writeSlurm(w io.Writer) {
	c.eachSwitch(func(s int, nodes, children string) {
		fmt.Fprint(w, "SwitchName=s", s)
		if nodes != "" {
			fmt.Fprint(w, " Nodes=", nodes)
		}
		if children != "" {
			fmt.Fprint(w, " Switches=", children)
		}
		fmt.Fprintln(w)
	})
}

func (c *cabling) writeSlurmYAML(w io.Writer) {
	fmt.Fprint(w, "- topology: site\n  tree:\n    switches:\n")
	c.eachSwitch(func(s int, nodes, children string) {
		fmt.Fprintf(w, "      - {switch: s%d, nodes: %q, children: %q}\n", s, nodes, children)
	})
}

// writeBlocks keeps only the leaves, since Slurm's blocks have no cables.
func (c *cabling) writeBlocks(w io.Writer) {
	c.eachSwitch(func(s int, nodes, _ string) {
		if nodes != "" {
			fmt.Fprintf(w, "BlockName=s%d Nodes=%s\n", s, nodes)
		}
	})
	fmt.Fprintln(w, "BlockSizes=20,320")
}

func (c *cabling) writeDOT(w io.Writer) {
	fmt.Fprintln(w, "graph site {")
	cables, _ := c.cables()
	for _, ends := range cables {
		fmt.Fprintf(w, "  %s -- %s [bandwidth=\"200 Gb/s\"]\n", ends[0].name, ends[1].name)
	}
	fmt.Fprintln(w, "}")
}

func (c *cabling) writeYAML(w io.Writer) {
	cables, ports := c.cables()
	fmt.Fprint(w, "cutthrough: 1\nmachine:\n  topology:\n    kind: wired\n    hosts:\n")
	for host := range c.switchOf {
		fmt.Fprintf(w, "      - n%d\n", host)
	}
	fmt.Fprintln(w, "    switches:")
	for s := range c.switches {
		fmt.Fprintf(w, "      s%d: %d\n", s, max(ports[fmt.Sprint("s", s)], 1))
	}
	fmt.Fprintln(w, "    cables:")
	for _, ends := range cables {
		fmt.Fprintf(w, "      - %s:%d -- %s:%d\n", ends[0].name, ends[0].port-1, ends[1].name, ends[1].port-1)
	}
	fmt.Fprintln(w, "  links:")
	for host := range c.switchOf {
		fmt.Fprintf(w, "    n%d: {latency: %d ns}\n", host, 10+host%7)
	}
}

// eachDevice visits the hosts and the switches, each with its own ends of its cables first.
func (c *cabling) eachDevice(visit func(name string, cables [][2]plug)) {
	cables, _ := c.cables()
	var names []string
	of := map[string][][2]plug{}
	for _, ends := range cables {
		for i, end := range ends {
			if of[end.name] == nil {
				names = append(names, end.name)
			}
			of[end.name] = append(of[end.name], [2]plug{end, ends[1-i]})
		}
	}
	for _, name := range names {
		visit(name, of[name])
	}
}

func (c *cabling) writeInfiniBand(w io.Writer) {
	kinds := map[byte]string{'n': "Ca", 's': "Switch"}
	c.eachDevice(func(name string, cables [][2]plug) {
		fmt.Fprintf(w, "\n%s\t%d \"G-%s\"\t\t# \"%[3]s\"\n", kinds[name[0]], len(cables), name)
		for _, ends := range cables {
			fmt.Fprintf(w, "[%d]\t\"G-%s\"[%d]\t\t# \"%[2]s\" lid 1 4xHDR\n", ends[0].port, ends[1].name, ends[1].port)
		}
	})
}

func (c *cabling) writePortsReport(w io.Writer) {
	port := func(p plug) string {
		return fmt.Sprintf("%s 1 %d 0x%s", map[byte]string{'n': "CA", 's': "SW"}[p.name[0]], p.port, p.name[1:])
	}
	c.eachDevice(func(_ string, cables [][2]plug) {
		for _, ends := range cables {
			fmt.Fprintf(w, "%s 4x HDR - %s ( '%s' - '%s' )\n", port(ends[0]), port(ends[1]), ends[0].name, ends[1].name)
		}
	})
}

func (c *cabling) writeSimGrid(w io.Writer) {
	fmt.Fprintln(w, `<?xml version="1.0"?>`+"\n"+`<platform version="4.1"><zone id="site" routing="Dijkstra">`)
	for host := range c.switchOf {
		fmt.Fprintf(w, "<host id=\"n%d\" speed=\"%dGf\"/>\n", host, 10+host%3)
	}
	for s := range c.switches {
		fmt.Fprintf(w, "<router id=\"s%d\"/>\n", s)
	}
	cables, _ := c.cables()
	for i := range cables {
		fmt.Fprintf(w, "<link id=\"l%d\" bandwidth=\"25GBps\" latency=\"50ns\"/>\n", i)
	}
	isRouted := map[[2]string]bool{}
	for i, ends := range cables {
		if pair := [2]string{min(ends[0].name, ends[1].name), max(ends[0].name, ends[1].name)}; !isRouted[pair] {
			isRouted[pair] = true
			fmt.Fprintf(w, "<route src=%q dst=%q><link_ctn id=\"l%d\"/></route>\n", pair[0], pair[1], i)
		}
	}
	fmt.Fprintln(w, "</zone></platform>")
}

// siteSettings gives what a site's files leave out.
var siteSettings = []string{"machine.link={bandwidth: 200 Gb/s, latency: 50 ns}", "network=flow"}

// eachCabling runs a benchmark for each format and shape. It is given a function that writes a file of so many hosts.
func eachCabling(b *testing.B, run func(b *testing.B, file func(hosts int) string)) {
	formats := []struct {
		name  string
		write func(*cabling, io.Writer)
	}{
		{"slurm", (*cabling).writeSlurm}, {"slurm-yaml", (*cabling).writeSlurmYAML}, {"blocks", (*cabling).writeBlocks},
		{"dot", (*cabling).writeDOT}, {"ibnetdiscover", (*cabling).writeInfiniBand}, {"ibnetdiscover-p", (*cabling).writePortsReport},
		{"yaml", (*cabling).writeYAML}, {"simgrid", (*cabling).writeSimGrid},
	}
	shapes := []struct {
		name string
		make func(hosts int) *cabling
	}{
		{"tree", fatTree(3, 1, 0)}, {"two-level", fatTree(2, 10, 0)}, {"three-level", fatTree(3, 10, 0)}, {"damaged", fatTree(3, 10, 0.05)},
		{"storage", withStorage}, {"dragonfly", dragonfly}, {"torus", torus(4)}, {"thin-torus", torus(1)}, {"irregular", irregular},
	}
	for _, f := range formats {
		for _, s := range shapes {
			// Blocks have one shape, and no InfiniBand switch has a port for each of a thousand leaves.
			if f.name == "blocks" && s.name != "tree" || strings.HasPrefix(f.name, "ibnetdiscover") && s.name == "two-level" {
				continue
			}
			b.Run(f.name+"/"+s.name, func(b *testing.B) {
				run(b, func(hosts int) string { return largeFile(b, func(w io.Writer) { f.write(s.make(hosts), w) }) })
			})
		}
	}
}

// BenchmarkProfileCabling checks 20,000 hosts in this process, for -cpuprofile.
func BenchmarkProfileCabling(b *testing.B) {
	eachCabling(b, func(b *testing.B, file func(hosts int) string) {
		for path := file(20_000); b.Loop(); {
			cutthrough.Check(e2e.Load(b, siteSettings, path))
		}
	})
}
