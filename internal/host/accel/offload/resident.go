package offload

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
)

// These operations are for data that stay in the memory of a rank's GPUs, and so need no rounds.

// A Kernel is the work of each of a rank's GPUs.
type Kernel struct {
	Seconds float64
	Limiter timeline.Limiter
	// Label says what it does, as in "multiplying".
	Label string
}

// Launch is an operation that runs a kernel on each of the rank's GPUs. It returns the seconds that the slowest takes.
func (d *Driver) Launch(t *sched.Task, token int, k Kernel) (slowest float64) {
	d.runtime.Usage.Mark(usage.Launches)
	for _, device := range d.devices {
		seconds := d.spec.GPU.Launch.Seconds() + float64(k.Seconds*device.slowdown)
		d.use(t, token, device.chips, sched.Activity{Part: timeline.Compute, Limiter: k.Limiter, Label: k.Label}, sim.FromSeconds(seconds))
		slowest = max(slowest, seconds)
	}
	return slowest
}

// Download is an operation that copies bytes from one of the rank's GPUs to the host.
func (d *Driver) Download(t *sched.Task, token int, bytes float64) {
	d.transfer(t, token, d.devices[0].up, returning, bytes, 1)
}

// Upload is an operation that copies bytes from the host to each of the rank's GPUs.
func (d *Driver) Upload(t *sched.Task, token int, bytes float64) {
	for _, device := range d.devices {
		d.transfer(t, token, device.down, loading, bytes, 1)
	}
}
