package fabric

import "github.com/cutthrough-sim/cutthrough/internal/network/routing"

// A Meter counts what leaves each port. It may be nil.
type Meter []struct {
	// Bytes includes headers.
	Bytes  int64
	IsUsed bool
}

func (m Meter) Add(port int32, bytes int64) {
	if m != nil && port != routing.Nowhere {
		m[port].Bytes += bytes
		m[port].IsUsed = true
	}
}

// IsUsed reports whether anything has left any of the ports from first on, and before end.
func (m Meter) IsUsed(first, end int32) bool {
	for _, port := range m[first:end] {
		if port.IsUsed {
			return true
		}
	}
	return false
}

// AddRoute counts bytes that leave an end and take a route.
func (m Meter) AddRoute(end int32, route []routing.Hop, bytes int64) {
	if m == nil {
		return
	}
	m.Add(end, bytes)
	for _, hop := range route {
		m.Add(hop.Port, bytes)
	}
}
