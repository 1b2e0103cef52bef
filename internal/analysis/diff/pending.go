package diff

// pending holds the fields that result.Result does not have yet.
type pending struct {
	Partial      string
	Limit        *struct{ Text string }
	CriticalPath *struct {
		Limits []struct {
			What    string
			Seconds float64 `json:"time_s"`
		}
	} `json:"critical_path"`
	Hotspots []struct {
		Port, To string
		Delay    float64 `json:"delay_s"`
		Lost     float64 `json:"lost_s"`
	}
}
