package workload

// A CallProfile says where a recorded program spent its time.
type CallProfile struct {
	// ComputeRule says in words how the program's CPU time was scaled.
	ComputeRule       string
	CallSites, Phases []Share
}

// A Share is what a call site or a phase took of a run. Its times are means over the ranks, and its counts are sums.
type Share struct {
	Name string `json:"name"`
	// MPI is the time inside the calls, waiting included, and Compute the computing that leads up to them.
	MPI     float64 `json:"mpi_s"`
	Compute float64 `json:"compute_s"`
	// Blocked is the time before the calls that the program was asleep, or waited for a disk or a device.
	Blocked float64 `json:"blocked_s,omitempty"`
	Calls   int64   `json:"calls"`
	// Bytes is what the calls were given to send.
	Bytes int64 `json:"bytes"`
}
