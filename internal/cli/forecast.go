package cli

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/core/sysmem"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

const (
	// A run is first judged after trialSeconds, which include its set-up. One that shows no progress gets patientSeconds.
	trialSeconds, patientSeconds = 4, 20
	longRunSeconds               = 3600
)

// A reading is taken once a second: the share of the work that is done, and the bytes in use.
type reading struct{ done, memory float64 }

// A forecast tells from a run's first seconds that it will take hours, or more memory than there is.
type forecast struct {
	advice string
	// memory is 0 if it is not known.
	memory                       float64
	readings                     []reading
	warnedOfTime, warnedOfMemory bool
}

// add returns the warnings that a reading brings. Each comes once.
func (f *forecast) add(now reading) (warnings []string) {
	f.readings = append(f.readings, now)
	if len(f.readings) < trialSeconds {
		return nil
	}
	// The later half of the run so far gives its pace.
	half := len(f.readings) / 2
	then := f.readings[len(f.readings)-1-half]
	secondsLeft := (1 - now.done) * float64(half) / max(now.done-then.done, 0)
	warn := func(warned *bool, format string, args ...any) {
		if !*warned {
			warnings = append(warnings, fmt.Sprintf(format, args...)+"; "+f.advice)
		}
		*warned = true
	}
	isMoving := now.done > then.done
	switch {
	case isMoving && secondsLeft > longRunSeconds:
		warn(&f.warnedOfTime, "at this pace the run will take about %s more", roughly(secondsLeft))
	case now.done == 0 && len(f.readings) >= patientSeconds:
		warn(&f.warnedOfTime, "the run has not finished its first step in %d s, and may take hours", len(f.readings))
	}
	// Memory often levels off, so growth counts only once it has taken a good part, and has not paused.
	growth := (now.memory - then.memory) / float64(half)
	isGrowing := now.memory > f.readings[len(f.readings)-2].memory && now.memory > f.memory/8
	if f.memory > 0 && (now.memory > f.memory*softLimitPercent/100 || isGrowing && now.memory+growth*secondsLeft > f.memory) {
		warn(&f.warnedOfMemory, "the run has taken %s of memory, and may need more than the %s available", units.Format(now.memory, "B"), units.Format(f.memory, "B"))
	}
	return warnings
}

func roughly(seconds float64) string {
	hours := int64(min(math.Round(seconds/3600), 1e15))
	if hours < 48 {
		return units.Count(hours, "hour")
	}
	return units.Count(hours/24, "day")
}

// watchRun warns of a run's cost until it is stopped. The run calls setDone with its progress.
func watchRun(advice string, warn func(string)) (setDone func(done float64), stop func()) {
	var done atomic.Uint64
	var watching sync.WaitGroup
	stopped := make(chan struct{})
	watching.Go(func() {
		f := &forecast{advice: advice}
		for seconds := time.Tick(time.Second); ; {
			select {
			case <-stopped:
				return
			case <-seconds:
				if f.readings == nil {
					f.memory = float64(sysmem.Total())
				}
				for _, warning := range f.add(reading{math.Float64frombits(done.Load()), float64(sysmem.InUse())}) {
					warn(warning)
				}
			}
		}
	})
	return func(share float64) { done.Store(math.Float64bits(share)) }, func() { close(stopped); watching.Wait() }
}
