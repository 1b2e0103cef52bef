package network

import "github.com/cutthrough-sim/cutthrough/internal/routing"

// A Meter counts the bytes that leave each port, headers included. It is nil in a run whose power does not depend on them.
type Meter []int64

func (m Meter) add(port int32, bytes int64) {
	if m != nil && port != routing.Nowhere {
		m[port] += bytes
	}
}

// AddRoute counts bytes that leave an end and take a route.
func (m Meter) AddRoute(end int32, route []routing.Hop, bytes int64) {
	if m == nil {
		return
	}
	m[end] += bytes
	for _, hop := range route {
		m[hop.Port] += bytes
	}
}
