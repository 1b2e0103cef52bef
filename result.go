package cutthrough

import "github.com/cutthrough-sim/cutthrough/internal/simulation"

// format is the version of the JSON of a Result and of a Description.
const format = 1

// A Result is what a run found. Its JSON is that of `cutthrough run --json`. Numbers are in base units.
type Result struct {
	Format int `json:"format"`
	// Seconds is the simulated time at which the last rank finishes.
	Seconds float64 `json:"time_s"`
	Network string  `json:"network"`
	Seed    int64   `json:"seed"`
	// Hosts counts those that the workload is placed on.
	Hosts int `json:"hosts"`
	Ranks int `json:"ranks"`
	// Messages and Bytes count each point-to-point message and its payload once, those inside collectives too.
	Messages int64 `json:"messages"`
	Bytes    int64 `json:"bytes"`
	// RankFinish has one entry a rank, or one a host for a workload without ranks.
	RankFinish []float64 `json:"rank_finish_s"`
	// Metrics holds the workload's own figures.
	Metrics map[string]float64 `json:"metrics"`
	// LimitedBy names the stage or link that sets the highest rate of a stream of blocks.
	LimitedBy string `json:"limited_by,omitempty"`
	Engine    Engine `json:"engine"`
	// NotHonoured names the settings that had no effect. Each has a warning that says why.
	NotHonoured []string `json:"not_honoured,omitempty"`
	Warnings    []string `json:"warnings"`
}

// Engine counts the simulator's own work.
type Engine struct {
	Events int64 `json:"events"`
	// PacketHops counts each packet once for every switch that it crosses.
	PacketHops int64 `json:"packet_hops"`
}

func newResult(s *simulation.Simulation, report *simulation.Report) *Result {
	r := &Result{
		Format: format, Seconds: report.Time.Seconds(), Network: s.Model.Network, Seed: s.Model.Seed,
		Hosts: s.Demand.Hosts, Ranks: len(report.Ends), Messages: report.Messages, Bytes: report.Bytes,
		Metrics: report.Metrics, LimitedBy: report.LimitedBy, Engine: Engine{report.Events, report.Hops},
		NotHonoured: report.Warnings.Ignored, Warnings: report.Warnings.Texts,
	}
	if r.Hosts == 0 {
		r.Hosts = int(s.Fabric.Hosts)
	}
	for _, end := range report.Ends {
		r.RankFinish = append(r.RankFinish, end.Seconds())
	}
	return r
}

// A Description is what Check found. Its JSON is that of `cutthrough check --json`.
type Description struct {
	Format   int    `json:"format"`
	Topology string `json:"topology"`
	Hosts    int    `json:"hosts"`
	Switches int    `json:"switches"`
	Cables   int    `json:"cables"`
	// Routes is the name of the machine's routing, or "workload" if the workload has routes of its own.
	Routes string `json:"routes"`
	// Diameter is the number of switches on the longest of those routes.
	Diameter int `json:"diameter"`
	// DeadlockFree is set if the routes cannot deadlock. Otherwise Cycle names ports that can.
	DeadlockFree bool     `json:"deadlock_free"`
	Cycle        []string `json:"cycle,omitempty"`
	// Parts says, for people, what the model holds with its defaults resolved. Its wording may change.
	Parts       []Part   `json:"parts"`
	NotHonoured []string `json:"not_honoured,omitempty"`
	Warnings    []string `json:"warnings"`
}

// A Part is one line of a Description.
type Part struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func describe(s *simulation.Simulation) *Description {
	f, proof, warnings := s.Fabric, s.Prove(), s.Warnings.Clone()
	d := &Description{
		Format: format, Topology: f.Kind, Hosts: int(f.Hosts), Switches: int(f.Switches()), Cables: f.Cables(),
		Routes: f.Routing, Diameter: proof.Diameter, DeadlockFree: proof.Cycle == nil, Cycle: proof.Cycle,
		NotHonoured: warnings.Ignored, Warnings: warnings.Texts,
	}
	if proof.OwnRoutes {
		d.Routes = "workload"
	}
	for _, part := range s.Describe() {
		d.Parts = append(d.Parts, Part(part))
	}
	return d
}
