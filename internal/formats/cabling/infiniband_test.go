package cabling_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// An attached device has one port, on the one switch. Its rates are those in the switch's line and in its own.
type attached struct {
	kind, description string
	rates             [2]string
}

func adapters(descriptions ...string) (devices []attached) {
	for _, description := range descriptions {
		devices = append(devices, attached{"Ca", description, [2]string{"4x EDR", "4x EDR"}})
	}
	return devices
}

// bothForms returns what ibnetdiscover writes of some devices, without and with -p.
func bothForms(devices []attached) []string {
	leaf, others, report := "Switch 64 \"S-a0\" # \"s\" enhanced port 0 lid 1 lmc 0\n", "", ""
	for i, d := range devices {
		port, kind := i+1, strings.ToUpper(d.kind)
		joined := func(end int) string { return strings.ReplaceAll(d.rates[end], " ", "") }
		leaf += fmt.Sprintf("[%d] \"H-%016x\"[1](1) # %q lid 2 %s\n", port, port, d.description, joined(0))
		others += fmt.Sprintf("sysimgguid=0x%x\n%s 1 \"H-%016x\" # %q\n[1](1) \"S-a0\"[%d] # lid 2 lmc 0 \"s\" lid 1 %s\n", port, d.kind, port, d.description, port, joined(1))
		report += fmt.Sprintf("SW 1 %d 0xa0 %s - %s 2 1 0x%x ( 's' - '%s' )\n", port, d.rates[0], kind, port, d.description)
		report += fmt.Sprintf("%s 2 1 0x%x %s - SW 1 %d 0xa0 ( '%s' - 's' )\n", kind, port, d.rates[1], port, d.description)
	}
	return []string{leaf + others, report}
}

// withShortGUIDs writes H-0000000000000001 as H1.
var withShortGUIDs = strings.NewReplacer("H-000000000000000", "H").Replace

func TestAdaptersJoinAHostOnlyIfTheyNameIt(t *testing.T) {
	const apart = "H1-s:1 H2-s:2 H3-s:3"
	for descriptions, want := range map[string]string{
		"Acme Fast Adapter|Acme Fast Adapter|Acme Fast Adapter": apart,
		"Acme Fast Adapter|Acme X200 Adapter|Acme Networks":     apart,
		"Acme HCA-1|Acme HCA-1|Acme HCA-2":                      apart,
		"AcmeLink-6|AcmeLink-6|AcmeLink-7":                      "AcmeLink-7-s:3 H1-s:1 H2-s:2",
		"debian mlx5_0|debian mlx5_0|debian mlx5_1":             apart,
		"localhost HCA-1|localhost HCA-2|":                      apart,
		"Acme Fast Adapter|n10 qib0|n9 hfi1_0":                  "n9-s:3 n10-s:2 H1-s:1",
		"Acme mlx5_1|Acme mlx5_0|N2 HCA-1":                      "Acme-s:2 N2-s:3 Acme:1-s:1",
		"n1 ibp12s0|n1 ibp11s0|n2 bnxt_re0":                     "n1-s:2 n2-s:3 n1:1-s:1",
		"n1 first card|n1 second card|n2 first card":            "n1-s:1 n2-s:3 n1:1-s:2",
		"n1|n1|n2": "n1-s:1 n2-s:3 n1:1-s:2",
	} {
		for _, text := range bothForms(adapters(strings.Split(descriptions, "|")...)) {
			if got := withShortGUIDs(cablesOf(t, text)); got != want {
				t.Errorf("got %s, want %s from\n%s", got, want, text)
			}
		}
	}
}

func TestThePortsOfAnUnnamedCardAreOneHost(t *testing.T) {
	forms := bothForms(adapters(slices.Repeat([]string{"Acme Fast Adapter"}, 3)...))
	for _, text := range []string{
		strings.Replace(forms[0], "sysimgguid=0x2", "sysimgguid=0x1", 1),
		strings.ReplaceAll(forms[1], "CA 2 1 0x2", "CA 2 2 0x2"),
	} {
		if got := withShortGUIDs(cablesOf(t, text)); got != "H1-s:1 H3-s:3 H1:1-s:2" {
			t.Errorf("got %s from\n%s", got, text)
		}
	}
}

func TestAMessageTakesAllAdaptersOfAHost(t *testing.T) {
	for _, text := range bothForms(adapters("a HCA-1", "b HCA-1", "a HCA-2", "b HCA-2")) {
		checkTime(t, file(t, text), []string{latency}, [][2]int{{0, 1}}, 40+0.1, 1e-4)
	}
}

func TestEveryWidthAndSpeed(t *testing.T) {
	// These are the data rates of four lanes, in Gb/s.
	for name, gigabits := range map[string]float64{"SDR": 8, "DDR": 16, "QDR": 32, "FDR10": 40, "FDR": 54.545, "EDR": 100, "HDR": 200, "NDR": 400, "XDR": 800} {
		for _, lanes := range []float64{1, 2, 4, 8, 12} {
			rate := fmt.Sprintf("%gx %s", lanes, name)
			for _, text := range bothForms([]attached{{"Ca", "a", [2]string{rate, rate}}, {"Ca", "b", [2]string{rate, rate}}}) {
				checkTime(t, file(t, text), []string{latency}, [][2]int{{0, 1}}, 8000/(gigabits*lanes/4)+0.1, 1e-3)
			}
		}
	}
}

func TestACableHasTheSlowerOfItsKnownSpeeds(t *testing.T) {
	for _, rates := range [][2]string{{"4x HDR", "4x EDR"}, {"2x HDR", "4x HDR"}, {"?? HDR", "4x EDR"}, {"4x EDR", "4x ???"}} {
		for _, text := range bothForms([]attached{{"Ca", "a", rates}}) {
			if got := build(t, file(t, text)).Fabric.Link[0].Bandwidth; got != 12.5e9 {
				t.Errorf("%v: got %v", rates, got)
			}
			checkWarning(t, file(t, text), "disagree")
		}
	}
	for _, text := range bothForms([]attached{{"Ca", "a", [2]string{"?? HDR", "?? HDR"}}}) {
		checkRefusals(t, map[string]string{text: `unknown speed "??HDR"`})
	}
}

func TestRoutersAndAggregationNodesAreNotHosts(t *testing.T) {
	unknown := [2]string{"?? ???", "?? ???"}
	for _, text := range bothForms(append(adapters("a", "b"), attached{"Rt", "gateway", unknown}, attached{"Ca", "Acme Aggregation Node", unknown})) {
		if got := cablesOf(t, text); got != "a-s:1 b-s:2" {
			t.Errorf("got %s from\n%s", got, text)
		}
		checkWarning(t, file(t, text), "leaves out 1 router")
	}
}

func TestAPortsReportThatIsNotWholeIsRefused(t *testing.T) {
	report := bothForms(adapters("a", "b"))[1]
	checkRefusals(t, map[string]string{
		report[:len(report)-10]:                    "f:4: cannot read this port",
		report[:strings.LastIndex(report, "\nCA")]: "f:3: this port leads to H-0000000000000002 (b), which the file does not describe",
		report + report:                            "is described twice",
	})
}

func TestAShellPromptAfterTheOutputIsNoPort(t *testing.T) {
	for _, text := range bothForms(adapters("n1 HCA-1", "n2 HCA-1", "n3 HCA-1")) {
		if got, want := cablesOf(t, text+"[root@n1 ~]# "), cablesOf(t, text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
