package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// The times in this file are in microseconds. Unless a test says otherwise, they are those of SimGrid 3.32, from
// smpirun -np N -platform P -replay T --cfg=network/model:CM02. A platform that names no model ran without TCP-gamma and crosstraffic.

func runOnPlatform(t *testing.T, platform, trace string, set ...string) *cutthrough.Result {
	t.Helper()
	model, err := cutthrough.Load(t.Context(), []string{platform, trace}, cutthrough.LoadOptions{Set: set})
	if err != nil {
		t.Fatal(err)
	}
	result, err := cutthrough.Run(t.Context(), model, cutthrough.RunOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// A simGridCase is a platform's contents, its settings as "id=value", and a trace whose ranks are separated by "|" and their lines by ";".
type simGridCase struct {
	body, settings, ranks string
	microseconds          float64
}

func (c simGridCase) run(t *testing.T, set ...string) *cutthrough.Result {
	t.Helper()
	var config, trace strings.Builder
	for setting := range strings.FieldsSeq(c.settings) {
		id, value, _ := strings.Cut(setting, "=")
		fmt.Fprintf(&config, `<prop id="%s" value="%s"/>`, id, value)
	}
	for rank, lines := range strings.Split(c.ranks, "|") {
		for line := range strings.SplitSeq(lines, ";") {
			fmt.Fprintln(&trace, rank, strings.TrimSpace(line))
		}
	}
	platform := `<platform version="4.1"><config>` + config.String() + "</config>" + c.body + "</platform>"
	return runOnPlatform(t, testkit.Files(t, "p.xml", platform), testkit.Files(t, "t.txt", trace.String()), set...)
}

func checkSimGridCases(t *testing.T, cases []simGridCase) {
	t.Helper()
	for i, c := range cases {
		testkit.Near(t, c.run(t).Seconds*1e6, c.microseconds, 2e-5, "case %d, %s %.60s", i, c.settings, c.ranks)
	}
}

func clusterOf(hosts int, attributes string) string {
	return fmt.Sprintf(`<cluster id="c" prefix="n" suffix="" radical="0-%d" speed="1Gf" bw="1GBps" lat="20us" %s/>`, hosts-1, attributes)
}

func onAll(ranks int, line string) string {
	return strings.Join(slices.Repeat([]string{line}, ranks), "|")
}

func messageOf(bytes int) string { return fmt.Sprintf("send 1 0 %d | recv 0 0 %[1]d", bytes) }

const twoHosts = `<zone id="z" routing="Full"><host id="a" speed="1Gf" core="4"/><host id="b" speed="1Gf" core="4"/>
	<link id="l" bandwidth="1GBps" latency="10us"/><link id="m" bandwidth="2GBps" latency="3us"/><route src="a" dst="b"><link_ctn id="l"/></route>%s</zone>`

func TestSimGridsSampleFiles(t *testing.T) {
	for _, c := range []struct {
		platform, trace string
		microseconds    float64
		hosts           int
	}{
		{"flat8.xml", "alltoall8.txt", 40.812, 8},
		{"multicore.xml", "one-message.txt", 1001.016, 2},
		{"inline-profile.xml", "compute.txt", 2e6, 2},
		{"negative-slope.xml", "one-message.txt", 1001.016, 2},
		{"pstate-decimal.xml", "one-message.txt", 1001.016, 2},
		{"same-cabinet-id.xml", "alltoall8.txt", 65.712, 4},
		{"bypass.xml", "bypass-message.txt", 1001.016, 2},
		{"bypass-zones.xml", "bypass-message.txt", 1001.016, 2},
	} {
		result := runOnPlatform(t, "testdata/simgrid/"+c.platform, "testdata/simgrid/"+c.trace)
		testkit.Near(t, result.Seconds*1e6, c.microseconds, 2e-5, "%s", c.platform)
		if result.Hosts != c.hosts {
			t.Errorf("%s runs on %d hosts, want %d", c.platform, result.Hosts, c.hosts)
		}
	}
}

func TestSimGridsCollectives(t *testing.T) {
	collective := func(ranks int, settings, line string, microseconds float64) simGridCase {
		return simGridCase{clusterOf(ranks, ""), settings, onAll(ranks, line), microseconds}
	}
	uneven := func(ranks, least int) (counts string) {
		for rank := range ranks {
			counts += fmt.Sprint(least*(1+rank%3), " ")
		}
		return counts
	}
	tree := clusterOf(8, `topology="FAT_TREE" topo_parameters="2;4,2;1,1;1,1"`)
	checkSimGridCases(t, []simGridCase{
		collective(16, "", "alltoall 0 0 0 0", 40.240),
		collective(32, "", "alltoall 12 12 0 0", 207.760),
		collective(64, "", "alltoall 127 127 0 0", 435.168),
		collective(64, "", "alltoall 128 128 0 0", 105.520),
		collective(64, "", "alltoall 32768 32768 0 0", 19036.080),
		collective(4, "", "alltoall 70000 70000 0 0", 1800.048),
		collective(32, "", "scan 12500 0 0", 3140.496),
		collective(5, "", "exscan 12 0 0", 40.448),
		collective(8, "smpi/reduce=binomial smpi/bcast=flattree", "allreduce 1000 0 0", 264.208),
		collective(8, "smpi/reduce=binomial smpi/allreduce=redbcast", "allreduce 1000 0 0", 312.144),
		collective(8, "smpi/reduce=binomial", "reducescatter "+strings.Repeat("1000 ", 8)+"0 0", 584.224),
		collective(7, "", "reducescatter "+uneven(7, 9000)+"0 0", 3728.080),
		collective(21, "", "reducescatter "+uneven(21, 9000)+"0 0", 21200.128),
		collective(8, "", "reducescatter "+uneven(8, 70000)+"0 0", 12040.112),
		collective(8, "smpi/gather=ompi_basic_linear", "gather 24 24 2 0 0", 281.456),
		collective(8, "smpi/scatter=ompi_basic_linear", "scatter 104000 104000 2 0 0", 6104.112),
		collective(4, "smpi/allgather=NTSLR", "allgatherv 10 10 10 10 10 0 0", 40.288),
		{tree, "smpi/alltoallv=ring", onAll(8, "alltoallv "+strings.Repeat("80000 "+strings.Repeat("10000 ", 8), 2)+"0 0"), 1960.304},
	})
}

func TestSimGridsOverheadsBySize(t *testing.T) {
	const (
		tables = "smpi/os=100:10e-6:1e-9;1000:20e-6:-1e-9 smpi/or=100:30e-6:0;1000:-1e-6:2e-9"
		isend  = tables + " smpi/ois=0:5e-6:0;70000:7us:1e-10"
	)
	pair := clusterOf(2, "")
	checkSimGridCases(t, []simGridCase{
		{pair, tables, messageOf(0), 80.016},
		{pair, tables, messageOf(1000), 82.016},
		{pair, tables, messageOf(1001), 61.018},
		{pair, tables, messageOf(65535), 235.621},
		{pair, tables, messageOf(65536), 105.552},
		{pair, tables + " smpi/send-is-detached-thresh=500", messageOf(500), 40.516},
		{pair, tables, "isend 1 0 500; waitall | recv 0 0 500", 70.516},
		{pair, isend, "isend 1 0 100000; waitall | recv 0 0 100000", 157.016},
		{pair, isend, "sendRecv 500 1 500 1 6 6 | sendRecv 500 0 500 0 6 6", 75.516},
		{clusterOf(6, ""), isend, onAll(6, "barrier"), 295.096},
		{clusterOf(6, ""), isend, onAll(6, "allreduce 50 0 0"), 369.112},
		{pair, "smpi/os=0:0:0:0:0 smpi/or=0:0:0:0:0 smpi/ois=0:0:0:0:0", messageOf(100), 40.116},
		// These ran with network/model:SMPI and smpi/lat-factor:0:1.
		{pair, "smpi/bw-factor=100:0.25;1000:0.5", messageOf(50), 40.066},
		{pair, "smpi/bw-factor=100:0.25;1000:0.5", messageOf(984), 44},
		{pair, "smpi/bw-factor=100:0.25;1000:0.5", messageOf(985), 42.002},
	})
}

func TestANamedModelHasTCPsWindowAndCrossTraffic(t *testing.T) {
	// Rank 0's one message shares no link with the three to it, but its acknowledgements do.
	const incast = "isend 1 0 1000000; irecv 1 0 1000000; irecv 2 0 1000000; irecv 3 0 1000000; wait 0 1 0; compute 9e6; waitall |" +
		"irecv 0 0 1000000; send 0 0 1000000; waitall | send 0 0 1000000 | send 0 0 1000000"
	checkSimGridCases(t, []simGridCase{
		{strings.Replace(clusterOf(2, ""), "20us", "5ms", 1), "network/model=CM02", messageOf(1e7), 57683.792},
		{clusterOf(2, ""), "network/model=CM02 network/TCP-gamma=20000", messageOf(1e7), 40040.064},
		{clusterOf(2, `sharing_policy="SHARED"`), "network/model=CM02", messageOf(1e7), 10540.017},
		{clusterOf(4, ""), "network/model=CM02", incast, 12090.049},
		{clusterOf(4, ""), "network/model=CM02 network/crosstraffic=0", incast, 10040.016},
	})
}

func TestRanksAreDealtAsBySmpirun(t *testing.T) {
	// By name, rank 2 is on n10, which alone is slow.
	slow := clusterOf(11, `core="4"`) + `<trace id="t" periodicity="-1">0 0.25</trace><trace_connect kind="SPEED" trace="t" element="n10"/>`
	third := simGridCase{slow, "", "init | init | compute 1000", 4}
	// The third rank is on the first host again, and the fifth too.
	fifth := simGridCase{fmt.Sprintf(twoHosts, ""), "", "send 4 0 1000000 | init | init | init | recv 0 0 1000000", 100.002}
	checkSimGridCases(t, []simGridCase{third, fifth})

	// The times from here on are worked by hand.
	for _, set := range []string{"workload.placement=block", "workload.ranks_per_host=4", "machine.ranks_per_host=4", "machine.mpi.deployment=block"} {
		testkit.Near(t, third.run(t, set).Seconds*1e6, 1, 1e-9, "with %s", set)
		testkit.Near(t, fifth.run(t, set).Seconds*1e6, 1010.016, 1e-9, "with %s", set)
	}
	ring := simGridCase{body: clusterOf(12, `topology="TORUS" topo_parameters="12"`), ranks: "init | send 2 0 984 | recv 1 0 984"}
	testkit.Near(t, ring.run(t).Seconds*1e6, 21, 1e-9, "a torus in the order of its radical")
	testkit.Near(t, ring.run(t, "machine.mpi.deployment=by-name").Seconds*1e6, 61, 1e-9, "a torus by name")
	job := "{kind: collective, op: barrier, ranks: 8}"
	if jobs := third.run(t, "workload={kind: jobs, jobs: {a: "+job+", b: "+job+"}}"); jobs.Hosts != 4 {
		t.Errorf("two jobs take %d hosts, want the 4 that they fill", jobs.Hosts)
	}
}

func TestAHostReachesItselfAsInSimGrid(t *testing.T) {
	const pairs = "isend 1 0 1000000; recv 1 0 1000000; waitall | isend 0 0 1000000; recv 0 0 1000000; waitall |" +
		"isend 3 0 1000000; recv 3 0 1000000; waitall | isend 2 0 1000000; recv 2 0 1000000; waitall"
	// These ran with a host file that names the first host four times.
	for body, microseconds := range map[string]float64{
		clusterOf(4, ""): 4040.064,
		clusterOf(4, `bb_bw="500MBps" bb_lat="7us"`):                                8047.128,
		clusterOf(4, `sharing_policy="SHARED"`):                                     4020.064,
		clusterOf(4, `limiter_link="1500MBps"`):                                     4040.064,
		clusterOf(4, `loopback_bw="4GBps" loopback_lat="1us"`):                      251.004,
		clusterOf(4, `limiter_link="1GBps" loopback_bw="4GBps" loopback_lat="1us"`): 251.004,
		fmt.Sprintf(twoHosts, ""):                                                   100.002,
		fmt.Sprintf(twoHosts, `<route src="a" dst="a"><link_ctn id="m"/></route>`):  2003.032,
	} {
		c := simGridCase{body: body, ranks: pairs}
		testkit.Near(t, c.run(t, "machine.ranks_per_host=4").Seconds*1e6, microseconds, 2e-5, "%s", body)
		own := c.run(t, "machine.ranks_per_host=4", "machine.loopback.bandwidth=100GB/s", "machine.loopback.latency=0", "machine.node.core_memory_bandwidth=unlimited")
		testkit.Near(t, own.Seconds*1e6, 10.00016, 1e-9, "the user's loopback on %s", body)
	}
}

func TestABypassLeadsOneWay(t *testing.T) {
	body := fmt.Sprintf(twoHosts, `<bypassRoute src="a" dst="b"><link_ctn id="m"/></bypassRoute>`)
	checkSimGridCases(t, []simGridCase{{body, "", messageOf(1e6), 503.008}, {body, "", "recv 1 0 1000000 | send 0 0 1000000", 1010.016}})
}

// SimGrid 3.32 aborts on a link's inline profile, so these times are worked by hand.
func TestAProfileIsAppliedOrNamed(t *testing.T) {
	for _, c := range []struct {
		kind, element, points string
		microseconds          float64
		isNamed               bool
	}{
		{"SPEED", "a", "# Half.\n0 0.5\n7 0.5", 3010, false},
		{"BANDWIDTH", "l", "0 5e8", 3010, false},
		{"LATENCY", "l", "0 1e-3", 3000, false},
		{"HOST_AVAIL", "a", "0 1", 2010, false},
		{"HOST_AVAIL", "a", "0 0", 2010, true},
		{"SPEED", "a", "0 0.5\n7 1", 2010, true},
		{"SPEED", "a", "7 0.5", 2010, true},
		{"BANDWIDTH", "k", "0 5e8", 2010, true},
	} {
		profile := fmt.Sprintf(`<trace id="t" periodicity="-1">%s</trace><trace_connect kind="%s" trace="t" element="%s"/>`, c.points, c.kind, c.element)
		result := simGridCase{body: fmt.Sprintf(twoHosts, profile), ranks: "compute 1e6; " + messageOf(999984)}.run(t)
		testkit.Near(t, result.Seconds*1e6, c.microseconds, 1e-9, "%+v", c)
		if warnsOf(result, "profile of "+c.element+" is not honoured") != c.isNamed {
			t.Errorf("%+v: got the warnings %q", c, result.Warnings)
		}
	}
}

func warnsOf(result *cutthrough.Result, text string) bool {
	return slices.ContainsFunc(result.Warnings, func(warning string) bool { return strings.Contains(warning, text) })
}

func TestWhatDiffersFromSimGridIsNamed(t *testing.T) {
	pair, ownCosts := clusterOf(2, ""), `<zone id="z" routing="Full"><host id="a" speed="1Gf"><prop id="smpi/os" value="0:1:0"/></host></zone>`
	for _, c := range []struct {
		simGridCase
		warning string
		want    bool
	}{
		{simGridCase{body: pair, ranks: messageOf(8)}, "workload.derived_size is not honoured", true},
		{simGridCase{body: pair, ranks: "send 1 0 8 -1 | recv 0 0 8 -1"}, "workload.derived_size is not honoured", false},
		{simGridCase{body: pair, ranks: onAll(3, "compute 1")}, "up to 2 ranks for its 1 core", true},
		{simGridCase{body: pair, ranks: onAll(2, "compute 1")}, "ranks for its", false},
		{simGridCase{body: pair, settings: "smpi/allgather=rdb", ranks: "compute 1"}, "whose steps differ", true},
		{simGridCase{body: ownCosts, ranks: "compute 1"}, "smpi/os is not honoured", true},
	} {
		if result := c.run(t, "workload.derived_size=8B"); warnsOf(result, c.warning) != c.want {
			t.Errorf("%+v: got the warnings %q", c, result.Warnings)
		}
	}
}
