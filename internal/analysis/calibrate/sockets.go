package calibrate

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/fit"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/timings"
)

// fitSockets fits each socket's speed, relative to the mean.
func (c *calibration) fitSockets() error {
	if len(c.Sockets) == 0 {
		return nil
	}
	byNode, err := c.socketsByNode()
	if err != nil {
		return err
	}
	var mean, fixed, deviation, squares float64
	for _, s := range c.Sockets {
		count := float64(len(c.Sockets))
		mean += s.PerMNK / count
		fixed += s.Fixed / count
		deviation += s.Deviation / s.PerMNK / count
		squares += s.PerMNK * s.PerMNK / count
	}
	files := filesOf(c.Sockets, func(s timings.Socket) diag.Pos { return s.At })
	if len(c.Products) == 0 {
		c.putFitted("node.speed", files, "%s", units.FlopRate(2/mean))
		c.putFitted("node.dgemm", files, "{call: %s, a: 0, b: 0, c: 0}", formatTime(fixed))
	}
	c.putFitted("node.sockets", files, "%d", len(byNode[c.Sockets[0].Node]))
	if deviation > 0 {
		c.putFitted("node.variation", files, "%s", formatShare(deviation))
	}
	s, err := c.build("null")
	if err != nil {
		return err
	}
	hosts := make([]string, len(s.Fabric.Hosts))
	for i, host := range s.Fabric.Hosts {
		hosts[i] = s.Fabric.Name(host)
	}
	nodeOf := matchHosts(slices.Collect(maps.Keys(byNode)), hosts)
	if size := c.tree().Get("machine", "topology", "hosts"); len(nodeOf) < len(byNode) || size != nil && size.Text == "auto" {
		c.putFitted("node.spread", files, "%s", formatShare(math.Sqrt(max(squares-mean*mean, 0))/mean))
		return nil
	}
	var entries []string
	for _, host := range hosts {
		var slowdowns []string
		for _, socket := range slices.Sorted(maps.Keys(byNode[nodeOf[host]])) {
			slowdowns = append(slowdowns, units.FormatNumber(byNode[nodeOf[host]][socket]/mean))
		}
		if slowdowns != nil {
			entries = append(entries, fmt.Sprintf("%s: {slowdown: [%s]}", strconv.Quote(host), strings.Join(slowdowns, ", ")))
		}
	}
	c.putFitted("nodes", files, "{%s}", strings.Join(entries, ", "))
	return nil
}

// socketsByNode returns each node's times for m * n * k, by socket.
func (c *calibration) socketsByNode() (map[string]map[int]float64, error) {
	const largestRatio = 4
	byNode, all := map[string]map[int]float64{}, []float64{}
	for _, s := range c.Sockets {
		if byNode[s.Node] == nil {
			byNode[s.Node] = map[int]float64{}
		}
		byNode[s.Node][s.Socket] = s.PerMNK
		all = append(all, s.PerMNK)
	}
	first, usual := c.Sockets[0].Node, fit.Median(all)
	for _, s := range c.Sockets {
		if ratio := s.PerMNK / usual; ratio > largestRatio || ratio < 1.0/largestRatio {
			return nil, s.At.Errorf("this socket takes %.3g times as long as the usual one", ratio).Hint("correct the line, or remove its node; was the file cut short?")
		}
		if len(byNode[s.Node]) != len(byNode[first]) {
			return nil, s.At.Errorf("node %s has %s, and node %s has %d", s.Node, units.Count(len(byNode[s.Node]), "socket"), first, len(byNode[first])).
				Hint("give every socket of every node; was the file cut short?")
		}
	}
	return byNode, nil
}

// matchHosts returns the node of each host that it can match. A node either has a host's name, or a number that counts from the first host.
func matchHosts(nodes, hosts []string) map[string]string {
	nodeOf, least := map[string]string{}, math.MaxInt
	for _, node := range nodes {
		if number, err := strconv.Atoi(node); err == nil {
			least = min(least, number)
		}
	}
	for _, node := range nodes {
		if i := slices.IndexFunc(hosts, func(host string) bool { return strings.EqualFold(host, node) }); i >= 0 {
			nodeOf[hosts[i]] = node
		} else if number, err := strconv.Atoi(node); err == nil && uint(number-least) < uint(len(hosts)) {
			nodeOf[hosts[number-least]] = node
		}
	}
	return nodeOf
}
