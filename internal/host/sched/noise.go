package sched

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// finishWithNoise returns when work ends on a core with OS noise. The core's interruption in each interval depends on
// its rng alone, so whatever runs on a machine meets the same ones.
func finishWithNoise(noise *model.Noise, rng sim.Random, at, work sim.Time) sim.Time {
	free := noise.Every - noise.Takes
	for interval := at / noise.Every; at <= sim.Horizon; {
		draw := rng.For(uint64(interval))
		begins := interval*noise.Every + sim.Time(draw.Below(int(free)+1))
		if ends := begins + noise.Takes; at < ends {
			before := max(begins-at, 0)
			if work <= before {
				break
			}
			at, work = ends, work-before
		}
		after := (interval+1)*noise.Every - at
		if work <= after {
			break
		}
		whole := min((work-after-1)/free, sim.Horizon/noise.Every+1)
		interval += 1 + whole
		at, work = interval*noise.Every, work-after-whole*free
	}
	return min(at, sim.Horizon+1) + work
}
