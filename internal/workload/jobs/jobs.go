// Package jobs runs several MPI programs side by side, each on hosts of its own.
package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// mostJobs bounds the runs, since each job runs again alone.
const mostJobs = 4096

type Spec struct {
	workload.Common
	Written   config.Map[*config.Node] `key:"jobs,required" help:"the MPI workloads by name, where a range of names gives several identical jobs; each needs ranks, or a placement that lists its hosts"`
	Placement string                   `key:"placement" default:"block" oneof:"block cyclic random" help:"the hosts for jobs that list none: block takes the first free hosts in order, cyclic takes them from each switch in turn, and random takes any"`

	// Kinds gives the workloads to choose from.
	Kinds workload.Kinds
	Jobs  []Job
	seed  uint64
}

type Job struct {
	workload.MPI
	// Name is one of those that its Key stands for.
	Name, Key string
	hosts     int
}

func (s *Spec) Prepare(ctx context.Context, m *model.Machine, warnings *diag.Warnings) (all workload.Demand, _ error) {
	s.seed = m.Seed
	if len(s.Written) == 0 {
		return all, s.At("jobs").Errorf("the workload is empty: there are no jobs").Hint("try jobs: {a: {kind: halo, face: 1 MB, ranks: 8}}")
	}
	firstAt := map[string]diag.Pos{}
	for _, entry := range s.Written {
		names, err := model.Expand(entry.Key)
		if err != nil {
			return all, err
		}
		for _, name := range names {
			if at, isTaken := firstAt[name.Value]; isTaken {
				return all, name.Pos.Errorf("job %s is named twice, first at %s", name.Value, at).Hint("give each job a name of its own")
			}
			firstAt[name.Value] = name.Pos
			if len(firstAt) > mostJobs {
				return all, name.Pos.Errorf("there are over %d jobs, which is the limit", mostJobs).Hint("shorten the range")
			}
			program, need, err := s.prepareJob(ctx, name, entry.Value, m, warnings)
			if err != nil {
				return all, err
			}
			s.Jobs = append(s.Jobs, Job{program, name.Value, entry.Key.Value, need.Hosts})
			all.Ranks += need.Ranks
			all.Hosts += need.Hosts
			all.Threads = max(all.Threads, need.Threads)
		}
	}
	return all, nil
}

func (s *Spec) prepareJob(ctx context.Context, name config.Text, keys *config.Node, m *model.Machine, warnings *diag.Warnings) (_ workload.MPI, need workload.Demand, _ error) {
	read, err := s.Kinds.Decode(keys)
	if err != nil {
		return nil, need, err
	}
	program, ok := read.(workload.MPI)
	if !ok {
		return nil, need, keys.Pos.Errorf("job %s is not an MPI program", name.Value).Hint("use a kind that has a placement, such as halo or trace")
	}
	program.MakeJob()
	need, err = program.Prepare(ctx, m, warnings)
	if err == nil && need.Ranks == 0 {
		err = name.Pos.Errorf("job %s would fill the whole machine", name.Value).Hint("give it ranks, or a placement that lists its hosts")
	}
	return program, need, err
}

func (s *Spec) Parts() (parts []workload.Part) {
	for _, job := range s.Jobs {
		parts = append(parts, workload.Part{MPI: job.MPI, Name: job.Name, Path: []string{"jobs", job.Key}})
	}
	return parts
}

func (s *Spec) MetricNames() []string {
	names := []string{"max_slowdown"}
	for _, job := range s.Jobs {
		for _, name := range slices.Concat([]string{"time_s", "alone_s", "slowdown"}, workload.MetricNames(job.MPI)) {
			names = append(names, job.Name+"."+name)
		}
	}
	return names
}

// Footprint joins those of the jobs, no two of which share a host.
func (s *Spec) Footprint() workload.Footprint {
	all := workload.Footprint{}
	for _, job := range s.Jobs {
		if sized, ok := job.MPI.(workload.Sized); ok {
			for host, held := range sized.Footprint() {
				held.What += " of job " + job.Name
				all[host] = held
			}
		}
	}
	return all
}

func (s *Spec) UseNodes(nodes model.Nodes) {
	for _, job := range s.Jobs {
		job.UseNodes(nodes)
	}
}

func (s *Spec) Bind(f *fabric.Fabric, warnings *diag.Warnings) error {
	free, err := s.unlisted(f)
	if err != nil {
		return err
	}
	var inOrder, atRandom []Job
	for _, job := range s.Jobs {
		switch {
		case job.Listed() != nil:
		case job.IsRandom() || s.Placement == workload.Random:
			atRandom = append(atRandom, job)
		default:
			inOrder = append(inOrder, job)
		}
	}
	if needed := hostsOf(inOrder) + hostsOf(atRandom); needed > len(free) {
		return s.At("jobs").Errorf("the jobs that list no hosts need %d, but the other jobs leave only %d", needed, len(free)).Hint("list only the hosts that a job uses")
	}
	if s.Placement == workload.Cyclic {
		interleave(f, free[:hostsOf(inOrder)])
	}
	free = assignHosts(inOrder, free)
	sim.Shuffle(sim.NewRandom(s.seed, "jobs"), free)
	assignHosts(atRandom, free)
	for _, job := range s.Jobs {
		if err := job.Bind(f, warnings); err != nil {
			return err
		}
	}
	return nil
}

func hostsOf(jobs []Job) (count int) {
	for _, job := range jobs {
		count += job.hosts
	}
	return count
}

// assignHosts gives each job the next hosts, and returns those that are left.
func assignHosts(jobs []Job, hosts []int32) []int32 {
	for _, job := range jobs {
		job.Confine(slices.Sorted(slices.Values(hosts[:job.hosts])))
		hosts = hosts[job.hosts:]
	}
	return hosts
}

func (s *Spec) Groups() (groups [][]int32) {
	for _, job := range s.Jobs {
		groups = append(groups, job.Groups()...)
	}
	return groups
}

// interleave puts the first host of each switch first, then the second of each, and so on.
func interleave(f *fabric.Fabric, hosts []int32) {
	seen, turn := map[int32]int{}, map[int32]int{}
	for _, host := range hosts {
		leaf := f.Neighbour(f.CabledEnd(host))
		turn[host] = seen[leaf]
		seen[leaf]++
	}
	slices.SortStableFunc(hosts, func(a, b int32) int { return turn[a] - turn[b] })
}

// unlisted returns the hosts that no job names.
func (s *Spec) unlisted(f *fabric.Fabric) ([]int32, error) {
	owners := map[int32]string{}
	for _, job := range s.Jobs {
		hosts, err := f.FindHosts(job.Listed()...)
		if err != nil {
			return nil, err
		}
		for i, host := range hosts {
			if owner, taken := owners[host]; taken && owner != job.Name {
				return nil, job.Listed()[i].Pos.Errorf("jobs %s and %s both list %s", owner, job.Name, f.Name(host)).Hint("give each job hosts of its own")
			}
			owners[host] = job.Name
		}
	}
	return slices.DeleteFunc(slices.Clone(f.Hosts), func(host int32) bool { _, taken := owners[host]; return taken }), nil
}

func (s *Spec) Describe() string {
	var each []string
	for _, job := range s.Jobs {
		each = append(each, fmt.Sprintf("%s is %s", job.Name, job.Describe()))
	}
	return fmt.Sprintf("jobs in %s placement: %s", s.Placement, strings.Join(each, "; "))
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{Spec: s}
	for _, job := range s.Jobs {
		r.runs = append(r.runs, job.Start(env))
	}
	return r
}

type run struct {
	*Spec
	runs []workload.Run
}

func (r *run) Progress() (done float64) {
	for _, job := range r.runs {
		done += job.Progress() / float64(len(r.runs))
	}
	return done
}

func (r *run) Finish() (workload.Outcome, error) {
	profile := new(workload.CallProfile)
	all := workload.Outcome{Metrics: map[string]float64{}, Details: profile}
	var firstLoss error
	for i, job := range r.Jobs {
		outcome, err := r.runs[i].Finish()
		partial, isPartial := errors.AsType[*diag.Partial](err)
		if err != nil && !isPartial {
			return all, fmt.Errorf("job %s: %w", diag.Printable(job.Name), err)
		}
		all.Ends = append(all.Ends, outcome.Ends...)
		all.Messages += outcome.Messages
		all.Bytes += outcome.Bytes
		if isPartial {
			partial.Summary = "in job " + job.Name + ", " + partial.Summary
			firstLoss = cmp.Or(firstLoss, err)
			continue
		}
		all.Metrics[job.Name+".time_s"] = slices.Max(outcome.Ends).Seconds()
		for name, value := range outcome.Metrics {
			all.Metrics[job.Name+"."+name] = value
		}
		if replay, isOnGPUs := job.MPI.(workload.GPUReplayer); isOnGPUs {
			profile.ComputeRule = strings.TrimSpace(profile.ComputeRule + " " + job.Name + ": " + replay.ComputeRule())
		}
		if own, isRecorded := outcome.Details.(*workload.CallProfile); isRecorded {
			profile.ComputeRule = strings.TrimSpace(profile.ComputeRule + " " + job.Name + ": " + own.ComputeRule)
			profile.CallSites = withShares(profile.CallSites, job.Name, own.CallSites)
			profile.Phases = withShares(profile.Phases, job.Name, own.Phases)
		}
	}
	return all, firstLoss
}

func withShares(all []workload.Share, job string, shares []workload.Share) []workload.Share {
	for _, share := range shares {
		share.Name = job + ": " + share.Name
		all = append(all, share)
	}
	return all
}
