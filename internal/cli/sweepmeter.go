package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// A log gets a line of progress after this long, and then at ever longer intervals.
const firstLogLine = 10 * time.Second

// A sweepMeter shows progress and the time left: as a bar on a terminal, and otherwise as a line now and then.
type sweepMeter struct {
	stderr      io.Writer
	bar         *progressBar
	began, next time.Time
	last        sweep.Progress
}

func newSweepMeter(stderr io.Writer) *sweepMeter {
	return &sweepMeter{stderr: stderr, bar: newProgressBar(), began: time.Now(), next: time.Now().Add(firstLogLine)}
}

func (m *sweepMeter) say(text string) {
	m.bar.clear()
	m.bar = newProgressBar()
	fmt.Fprintln(m.stderr, text)
}

func (m *sweepMeter) show(p sweep.Progress) {
	m.last = p
	switch spent := time.Since(m.began); {
	case m.bar.wanted:
		m.bar.showWith(describeProgress(p, spent), float64(p.Done)/float64(p.Total))
	case time.Now().After(m.next):
		fmt.Fprintln(m.stderr, describeProgress(p, spent))
		m.next = time.Now().Add(max(firstLogLine, spent/4))
	}
}

func describeProgress(p sweep.Progress, spent time.Duration) string {
	text := fmt.Sprintf("%d of %s", p.Done, units.Count(p.Total, "point"))
	if ran := p.Done - p.Kept; ran > 0 && p.Done < p.Total {
		left := spent / time.Duration(ran) * time.Duration(p.Total-p.Done)
		text += fmt.Sprintf(", about %s left", max(left.Round(time.Second), time.Second))
	}
	if p.Queue != "" {
		text += "; " + p.Queue
	}
	return text
}
