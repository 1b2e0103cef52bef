package cabling

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// mostAdapters is assumed to be the most that one host has.
const mostAdapters = 32

// deviceName matches what a driver or its start-up script calls an adapter, as in HCA-1, mlx5_0 and qib0.
const deviceName = `(?i:HCA[-_]?\d+|\w+_[a-z]*\d+|(?:mlx|hfi|qib|mthca)\d+)`

var (
	// hostForms match the descriptions that a host gives its adapters, with its name first. A maker's text has none of these forms.
	hostForms = []*regexp.Regexp{
		regexp.MustCompile(`^(.+?)\s+` + deviceName + `\b`),
		// Other devices have lower-case names that end in a number, as ibp11s0f0 has.
		regexp.MustCompile(`^(\S+)(?:\s+[a-z][a-z\d]*\d)?$`),
		// Before any other text, only a numbered name in lower case is surely a host's.
		regexp.MustCompile(`^([a-z][a-z.-]*\d[a-z\d.-]*)[\s:]`),
	}
	// noHostName matches the names of hosts that were never given one.
	noHostName = regexp.MustCompile(`(?i)^(localhost(\..*)?|ubuntu|\(none\)|HCA-\d+|(mlx|hfi)\d_\d+)$`)
	digits     = regexp.MustCompile(`\d+`)
)

// hostIn returns the host's name in an adapter's description, or "".
func hostIn(description string) string {
	for _, form := range hostForms {
		found := form.FindStringSubmatch(description)
		if found == nil {
			continue
		}
		if noHostName.MatchString(found[1]) {
			return ""
		}
		return found[1]
	}
	return ""
}

// findHosts returns the host that each description names, if any does. A host describes its adapters differently, so a
// repeated description is a default that many hosts share. The exception is a lower-case name from a numbered series,
// such as n1 beside n2, since a site may describe every adapter by its host's name alone.
func findHosts(adapters []*device, warnings *diag.Warnings) map[string]string {
	hosts, adaptersOf, namesIn := map[string]string{}, map[string]int{}, map[string]int{}
	seriesOf := func(host string) string { return digits.ReplaceAllString(host, "#") }
	for _, d := range adapters {
		host := hostIn(d.description)
		hosts[d.description] = host
		if adaptersOf[host] == 0 {
			namesIn[seriesOf(host)]++
		}
		adaptersOf[host]++
	}
	uses, isShared := countDescriptions(adapters), map[string]bool{}
	for description, host := range hosts {
		isInSeries := host == strings.ToLower(host) && namesIn[seriesOf(host)] > 1
		if adaptersOf[host] > mostAdapters || uses[description] > 1 && !isInSeries {
			isShared[host] = true
		}
	}
	maps.DeleteFunc(hosts, func(_, host string) bool { return isShared[host] })
	if i := slices.IndexFunc(adapters, func(d *device) bool { return hosts[d.description] != "" && uses[d.description] > 1 }); i >= 0 {
		warnings.Addf("%s: several adapters are described as %q, and are taken to be in one host; if they are not, give them different names",
			adapters[i].at, adapters[i].description)
	}
	return hosts
}

// addHosts adds the named hosts in the order of their names, and then a host for each card that names none.
func (p *plan) addHosts(adapters []*device, warnings *diag.Warnings) {
	hosts := findHosts(adapters, warnings)
	var named, unnamed []*device
	order := map[*device]string{}
	for _, d := range adapters {
		host := hosts[d.description]
		order[d] = naturalOrder(cmp.Or(host, d.guid) + " " + d.description)
		if host != "" {
			named = append(named, d)
		} else {
			unnamed = append(unnamed, d)
		}
	}
	for _, list := range [][]*device{named, unnamed} {
		slices.SortStableFunc(list, func(a, b *device) int { return cmp.Compare(order[a], order[b]) })
	}
	byName, byCard := map[string]*part{}, map[string]*part{}
	for _, d := range named {
		p.addAdapter(d, hosts[d.description], byName, hosts[d.description])
	}
	for _, d := range unnamed {
		p.addAdapter(d, d.guid, byCard, cmp.Or(d.system, d.id))
	}
	if unnamed != nil {
		warnings.Addf("%s: the host of %s is not named, so each card counts as a host of its own, under its GUID and after the others; the first is described as %q",
			unnamed[0].at, units.Count(len(unnamed), "adapter"), unnamed[0].description)
	}
}

// addAdapter gives an adapter's ports to the host under a key, which it adds with a name if there is none yet.
func (p *plan) addAdapter(d *device, name string, hosts map[string]*part, key string) {
	if hosts[key] == nil {
		hosts[key] = p.add(name, d.at, true)
	}
	slices.SortFunc(d.ports, func(a, b *cabledPort) int { return a.number - b.number })
	for _, port := range d.ports {
		port.end = end{hosts[key], nextFree}.take()
	}
}

// naturalOrder returns a text that sorts n9 before n10.
func naturalOrder(name string) string {
	return digits.ReplaceAllStringFunc(name, func(number string) string { return fmt.Sprintf("%024s", number) })
}
