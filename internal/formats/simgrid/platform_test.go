package simgrid

import (
	"context"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

const samplePlatform = `<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config>
    <prop id="smpi/send-is-detached-thresh" value="1000"/>
    <prop id="smpi/allreduce" value="rdb"/>
  </config>
  <zone id="world" routing="Full">
    <cluster id="c" prefix="node-" suffix=".lab" radical="0-2,7" core="4" speed="2gigaflops,1Gf"
             bw="8Kibps" lat="1m" topology="FAT_TREE" topo_parameters="2;2,2;1,2;1,3"/>
  </zone>
</platform>`

func readModel(text string) (*model.Model, error) {
	tree, err := ReadPlatform([]byte(text), "p.xml", new(diag.Warnings))
	if err != nil {
		return nil, err
	}
	return model.Decode(context.Background(), tree, topology.Kinds())
}

func TestPlatformBecomesAModel(t *testing.T) {
	read, err := readModel(samplePlatform)
	if err != nil {
		t.Fatal(err)
	}
	m := read.Machine
	tree := m.Topology.Spec.(*model.FatTree)
	if m.Link.Bandwidth != 1024 || m.Link.Latency != 60*sim.Second || m.Node.Speed != 2e9 || m.RanksPerHost != 4 ||
		tree.Hosts.Names[3].Value != "node-7.lab" || tree.Cables[1] != 3 || !m.Loopback.OverNetwork ||
		*m.MPI.EagerLimit != 999 || m.MPI.Collectives.Allreduce.String() != "recursive-doubling" || m.MPI.Library != "simgrid" {
		t.Errorf("got %+v with %+v", m, tree)
	}
}

func TestBadPlatformsAreRefusedWithTheirPlace(t *testing.T) {
	for _, c := range [][3]string{
		{"8Kibps", "8KBps", `p.xml:10:17: "8KBps" is not a quantity`},
		{"8Kibps", "0Bps", "p.xml:10:17: bandwidth"},
		{` lat="1m"`, "", `p.xml:9:5: <cluster> needs "lat"`},
		{"core=", "cores=", `did you mean "core"`},
		{"0-2,7", "0-x", "p.xml:9:"},
		{"2;2,2", "3;2,2", "levels;down;up;cables"},
		{"8Kibps", "100 gb/s", "did you mean GB/s or Gb/s?"},
		{"2gigaflops", "2,5Gf", "a decimal point or another power state"},
		{"2;2,2", "2;2,0", "topo_parameters must be"},
		{"2;2,2", "2;1,2", "topo_parameters have places for 2 hosts, but the radical has 4"},
		{";1,2;1,3", ";9,2;9,3", "topo_parameters give a host 81 ports"},
		{`FAT_TREE" topo_parameters="2;2,2;1,2;1,3`, `TORUS" topo_parameters="2x2`, "topo_parameters must be the hosts along each dimension"},
		{`FAT_TREE" topo_parameters="2;2,2;1,2;1,3`, `TORUS" topo_parameters="3,2`, "topo_parameters have places for 6 hosts"},
		{`FAT_TREE" topo_parameters="2;2,2;1,2;1,3`, `DRAGONFLY" topo_parameters="2,1;2,1;2,1;2`, "topo_parameters have places for 16 hosts"},
		{"FAT_TREE", "RING", "RING is not supported"},
		{"</zone>", `<host id="h" speed="1f"/></zone>`, "only a FLAT cluster"},
		{"</zone>", "", "p.xml:12:"},
		{`"1000"`, `"many"`, "p.xml:5:"},
		{`core="4"`, `core="4.5"`, "is not a whole number"},
		{`core="4"`, `core="4.000"`, "is not a whole number"},
		{`allreduce" value="rdb`, `os" value="0:1e-6:0;4096`, `cannot read the row "4096"`},
		{`allreduce" value="rdb`, `os" value="0:soon:0`, `p.xml:6:30: "soon" is not a quantity`},
		{`smpi/allreduce" value="rdb`, `network/crosstraffic" value="maybe`, "neither on nor off"},
		{`smpi/allreduce" value="rdb`, `network/TCP-gamma" value="-1`, "not a number of bytes"},
		{"</zone>", `</zone><trace_connect kind="SPEED" trace="t" element="a"/>`, `there is no profile "t"`},
	} {
		_, err := readModel(strings.Replace(samplePlatform, c[0], c[1], 1))
		testkit.ErrorHas(t, err, c[2])
	}
}

func TestMistakesInZonesAreRefused(t *testing.T) {
	const (
		there = `<route src="a" dst="b"><link_ctn id="l"/></route>`
		back  = `<route src="b" dst="a"><link_ctn id="l"/></route>`
	)
	read := func(rest string) error {
		_, err := readModel(`<platform version="4.1"><zone id="z" routing="Full"><host id="a" speed="1Gf"/><host id="b" speed="1Gf"/>
			<link id="l" bandwidth="1GBps"/>` + "\n" + rest + "</zone></platform>")
		return err
	}
	for rest, want := range map[string]string{
		`<link id="m" bandwidth="1GBps" latncy="1us"/>`:                      `did you mean "latency"`,
		`<host id="c" speed="1Gf" cores="2"/>`:                               `p.xml:3:32: unknown attribute "cores" of <host>`,
		`<host id="c" speed="1Gf" speed="2Gf"/>`:                             `<host> has "speed" twice`,
		`<route src="a" dst="b" symmetrical="false"/>`:                       "choose from YES, NO",
		`<route src="a" dst="b"><link id="l"/></route>`:                      "<link> cannot stand in a route",
		`<bypassRoute src="a" dst="b"/>`:                                     "this bypass has no links",
		strings.Repeat(strings.ReplaceAll(there, "route", "bypassRoute"), 2): "the bypass from a to b is given twice",
		there + "\n" + there:                                                 "p.xml:4:1: the route from a to b is given twice, first in line 3",
		there + back:                                                         "the route from b to a is given twice",
		strings.Repeat(`<host_link id="a" up="l" down="l"/>`, 2):             "the host_link of a is given twice",
	} {
		testkit.ErrorHas(t, read(rest), want)
	}
	if err := read(strings.ReplaceAll(there+back, " dst", ` symmetrical="no" dst`)); err != nil {
		t.Error(err)
	}
}

func TestAPlatformTakesAModelsUnitsAndItsDeclaredEncoding(t *testing.T) {
	for _, bandwidth := range []string{"100 Gbps", "100Gbit/s", "12.5 GB/s"} {
		for _, latency := range []string{"5 \xb5s", "5usec"} {
			edits := strings.NewReplacer("8Kibps", bandwidth, "1m", latency, "2gigaflops", "1e9 flop/s", "'1.0'", "'1.0' encoding='ISO-8859-1'")
			read, err := readModel(edits.Replace(samplePlatform))
			if err != nil {
				t.Fatal(err)
			}
			if m := read.Machine; m.Link.Bandwidth != 12.5e9 || m.Link.Latency.Seconds() != 5e-6 || m.Node.Speed != 1e9 {
				t.Errorf("%s and %q gave %+v", bandwidth, latency, m.Link)
			}
		}
	}
}

func TestAFatPipeInLowerCaseIsStillNotShared(t *testing.T) {
	read, err := readModel(`<platform><cluster id="c" radical="0-3" speed="1f" bw="1GBps" lat="0" bb_bw="2GBps" bb_sharing_policy="fatpipe"/></platform>`)
	if err != nil || read.Machine.Switch.Bandwidth != 0 {
		t.Errorf("got %+v, %v", read, err)
	}
}
