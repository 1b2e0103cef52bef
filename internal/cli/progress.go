package cli

import (
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

const (
	// quietPeriod keeps the bar off the screen for short runs.
	quietPeriod = 500 * time.Millisecond
	barSteps    = 1000
)

// A progressBar shows a long run on stderr, if that is a terminal.
type progressBar struct {
	wanted    bool
	began     time.Time
	container *mpb.Progress
	bar       *mpb.Bar
	label     atomic.Value
}

func newProgressBar() *progressBar {
	return &progressBar{wanted: term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb", began: time.Now()}
}

func (p *progressBar) show(seconds, done float64) {
	p.showWith(units.FormatSeconds(seconds)+" simulated", done)
}

func (p *progressBar) showWith(label string, done float64) {
	if !p.wanted || time.Since(p.began) < quietPeriod {
		return
	}
	p.label.Store(label)
	if p.bar == nil {
		p.container = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(40))
		p.bar = p.container.AddBar(barSteps, mpb.AppendDecorators(
			decor.Percentage(decor.WCSyncSpace),
			decor.Any(func(decor.Statistics) string { return "  " + p.label.Load().(string) }),
		))
	}
	p.bar.SetCurrent(min(int64(done*barSteps), barSteps-1))
}

func (p *progressBar) clear() {
	if p.bar != nil {
		p.bar.Abort(true)
		p.container.Wait()
	}
}
