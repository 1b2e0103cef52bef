package nccl

import (
	"fmt"
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

// lossless makes the bytes on a link its payload.
const lossless = "protocol: simple, link_efficiency: 1, nvls_efficiency: 1, nic_efficiency: 1"

func TestBytesOnLinksFollowTheAlgorithms(t *testing.T) {
	const size = 840 * mib
	for _, c := range []struct {
		op        Op
		algorithm string
		// The group has so many GPUs, a stride apart. These bytes leave the busiest GPU and NIC, as shares of the size.
		gpus, stride int
		gpu, nic     float64
	}{
		{AllReduce, "ring", 8, 1, 2 * 7.0 / 8, 0},
		{AllGather, "ring", 4, 1, 3.0 / 4, 0},
		{ReduceScatter, "ring", 32, 1, 31.0 / 32 * 7 / 8, 31.0 / 32 / 8},
		{AllReduce, "ring", 16, 4, 2 * 15.0 / 16 / 2, 2 * 15.0 / 16 / 2},
		{AllReduce, "ring", 12, 1, 2 * 11.0 / 12 * 7 / 8, 2 * 11.0 / 12 / 4}, // The second host has only four NICs in use.
		{AllReduce, "tree", 16, 1, 2 * 7.0 / 8, 1.0 / 8},
		{AllReduce, "tree", 8, 8, 0, 2 / treeEfficiency},
		{AllReduce, "tree", 7, 8, 0, 2 / treeEfficiency},
		{AllReduce, "nvls", 8, 1, 1 + 1.0/8, 0},
		{AllReduce, "nvls", 64, 1, 1 + 1.0/8, 2.0 / 8 / nvlsTreeEfficiency},
		{AllGather, "pat", 7, 8, 0, 6.0 / 7},
		{Broadcast, "ring", 8, 1, 1, 0},
		{Reduce, "ring", 4, 8, 0, 1},
		{AllToAll, "auto", 8, 1, 7.0 / 8 / exchangeEfficiency, 0},
		{AllToAll, "auto", 32, 1, 7.0 / 8 / exchangeEfficiency, 24.0 / 32 / exchangeEfficiency},
		{AllToAll, "auto, pxn: false", 32, 1, 7.0 / 32 / exchangeEfficiency, 24.0 / 32 / exchangeEfficiency},
		{SendRecv, "auto", 16, 1, 1 / exchangeEfficiency, 1 / exchangeEfficiency},
	} {
		l := newLibrary(t, dgx(8, fmt.Sprintf("nccl: {algorithm: %s, %s}", c.algorithm, lossless)))
		r := newRig(l, nil)
		r.play(t, false, l.Communicator(strided(64, c.gpus, c.stride)[:1]).Plan(c.op, size))
		var gpu, nic int64
		for _, g := range l.fabric.GPUs {
			gpu, nic = max(gpu, r.meter[g.End].Bytes), max(nic, r.meter[g.NIC].Bytes)
		}
		testkit.Near(t, float64(gpu)/size, c.gpu, 1e-6, "a GPU's link in %+v", c)
		testkit.Near(t, float64(nic)/size, c.nic, 1e-6, "a NIC in %+v", c)
	}
}

func TestPayloadsSumOverTheGroups(t *testing.T) {
	l := newLibrary(t, dgx(4, "nccl: {algorithm: ring}"))
	for op, each := range map[Op]int64{AllReduce: 2 * 15, AllGather: 15} {
		if p := l.Communicator(strided(32, 16, 1)).Plan(op, mib); p.Bytes != 2*each*mib {
			t.Errorf("%s moves %d B", op, p.Bytes)
		}
	}
}

func TestChoicesAreNCCLs(t *testing.T) {
	l := newLibrary(t, dgx(128, ""))
	for _, c := range []struct {
		op           Op
		gpus, stride int
		bytes        int64
		want         string
	}{
		{AllReduce, 8, 1, 1024, "ring ll 1"},
		{AllGather, 8, 1, 8 * mib, "ring ll128 24"},
		{AllGather, 8, 1, 1 << 30, "ring simple 24"},
		{AllReduce, 4, 1, 8 << 30, "ring simple 24"},
		{AllReduce, 5, 1, 8 << 30, "nvls simple 16"},
		{AllReduce, 16, 1, 1 << 30, "nvls-tree simple 16"},
		{AllReduce, 1024, 1, 1024, "tree ll 1"},
		{AllReduce, 10, 8, 1 << 30, "ring simple 2"},
		{AllGather, 128, 8, 16 * mib, "pat simple 2"},
		{AllToAll, 8, 1, 8 * largestLLSend, "direct ll 7"},
		{AllToAll, 8, 1, 1 << 30, "direct simple 24"},
	} {
		p := l.Communicator(strided(1024, c.gpus, c.stride)[:1]).Plan(c.op, c.bytes)
		if got := fmt.Sprint(p.Algorithm, " ", p.Protocol, " ", p.Channels); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAForcedAlgorithmIsPassedOverWhereItCannotRun(t *testing.T) {
	c := newLibrary(t, dgx(1, "nccl: {algorithm: tree, protocol: ll128}")).Communicator(strided(8, 8, 1))
	if sum, gather := c.Plan(AllReduce, 1<<30), c.Plan(AllGather, 1<<30); sum.Algorithm != "tree" || gather.Algorithm != "ring" || gather.Protocol != "ll128" {
		t.Errorf("got %s, and %s with %s", sum.Algorithm, gather.Algorithm, gather.Protocol)
	}
}

func TestOnlyTheGroupWithASlowLinkIsSlow(t *testing.T) {
	l := newLibrary(t, dgx(4, "links: {n2/gpu5: {bandwidth: 45 GB/s}}"))
	p := l.Communicator(strided(32, 8, 1)).Plan(AllGather, 1<<30)
	if p.GroupSeconds(0) != p.GroupSeconds(3) || p.GroupSeconds(2) != p.Seconds() || p.Seconds() < 8*p.GroupSeconds(0) {
		t.Errorf("the groups take %v", p.groupSeconds)
	}
}

func TestGroupsShareTheNICsOfTheirHosts(t *testing.T) {
	l := newLibrary(t, machines.GPUs(4)+", topology: {kind: star, hosts: 4}")
	groups := strided(16, 4, 4)
	testkit.Near(t, l.Communicator(groups).Plan(AllReduce, 1<<30).Seconds(), 4*l.Communicator(groups[:1]).Plan(AllReduce, 1<<30).Seconds(), 0.01, "four groups on one NIC")
}

func TestARackIsOneDomain(t *testing.T) {
	l := newLibrary(t, machines.GPUs(4)+", scale_up: {hosts: 18, link: {bandwidth: 900 GB/s}}, topology: {kind: star, hosts: 18}")
	r := newRig(l, nil)
	r.play(t, false, l.Communicator(strided(72, 72, 1)).Plan(AllToAll, 1<<30))
	if slices.ContainsFunc(l.fabric.Hosts, func(host int32) bool { return r.meter[host].IsUsed }) || r.sent != 72 {
		t.Errorf("%d flows, or a NIC is used", r.sent)
	}
}

func TestRingsFollowDirectLinks(t *testing.T) {
	const frontier = "pairs: {0-1: 4, 2-3: 4, 4-5: 4, 6-7: 4, 0-6: 2, 2-4: 2, 0-2: 1, 1-3: 1, 1-5: 1, 3-7: 1, 4-6: 1, 5-7: 1}"
	for _, c := range []struct {
		pairs   string
		members []int32
		// links is the bandwidth of the rings in links, and forwards says whether a flow crosses more than one.
		links    float64
		forwards bool
	}{
		{"", []int32{0, 1, 2, 3}, 3, false},
		{"", []int32{1, 6}, 1, false},
		{frontier, []int32{0, 1}, 4, false},
		{frontier, []int32{0, 1, 2, 3}, 2, false},
		{frontier, []int32{0, 1, 2, 3, 4, 5, 6, 7}, 4, false},
		{frontier, []int32{0, 3}, 1, true},
	} {
		l := newLibrary(t, machines.GPUs(8)+", topology: {kind: star, hosts: 1}, nccl: {"+lossless+"}, scale_up: {direct: true, link: {bandwidth: 1 GB/s}, "+c.pairs+"}")
		p := l.Communicator([][]int32{c.members}).Plan(AllGather, 1<<30)
		testkit.Near(t, AllGather.BusFactor(len(c.members))*(1<<30)/p.Seconds()/1e9, c.links, 0.01, "the rings of %v", c.members)
		if forwards := slices.ContainsFunc(p.traffic.parts[0].flows, func(f flow) bool { return f.end-f.first > 3 }); forwards != c.forwards {
			t.Errorf("the rings of %v forward: %v", c.members, forwards)
		}
	}
}

func TestPXNKeepsAnAllToAllOnItsRails(t *testing.T) {
	for pxn, crosses := range map[string]bool{"true": false, "false": true} {
		l := newLibrary(t, dgx(32, "nccl: {pxn: "+pxn+"}"))
		for _, op := range []Op{AllToAll, SendRecv} {
			p := l.Communicator(strided(256, 256, 1)).Plan(op, 1<<30)
			if slices.ContainsFunc(p.traffic.parts[0].flows, func(f flow) bool { return f.end-f.first > 2 }) != crosses {
				t.Errorf("with pxn %s, %s crosses a spine: %v", pxn, op, !crosses)
			}
		}
	}
}

func TestSizesShareTheirRoutes(t *testing.T) {
	c := newLibrary(t, dgx(2, "nccl: {algorithm: ring}")).Communicator(strided(16, 16, 1))
	if c.Plan(AllGather, 1024).traffic.parts[0].routes != c.Plan(AllReduce, 1<<30).traffic.parts[0].routes {
		t.Error("rings are routed twice")
	}
}

func TestOnlyCollisionsBetweenSwitchesAreCongestion(t *testing.T) {
	for more, want := range map[string]bool{"": false, "links: {n3: {bandwidth: 1 GB/s}}": false, "routing: ecmp": true} {
		p := newLibrary(t, dgx(64, more)).Communicator(strided(512, 2, 256)).Plan(Send, mib)
		if p.IsCongested != want || p.FlowsBetweenNICs != 256 {
			t.Errorf("with %q, %d flows are congested: %v", more, p.FlowsBetweenNICs, p.IsCongested)
		}
	}
}
