package cli

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

const mostSeeds = 100_000

type runFlags struct {
	inputFlags
	cutthrough.RunOptions
	asJSON                bool
	report, trace, window string
}

func newRun() *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "run INPUT...",
		Short: "Simulate a workload on a machine",
		Long:  "Simulate a workload on a machine, and print a summary.\n\n" + inputHelp,
		Example: `  cutthrough run blocking --explain --report why.html
  cutthrough run hpsc --set period=2ms --what-if
  cutthrough run fat-tree ping-pong --set machine.link.bandwidth=400Gb/s --json
  cutthrough run platform.xml trace/index.txt`,
		Args: needsInput,
		RunE: f.run,
	}
	f.addTo(command)
	flags := command.Flags()
	flags.BoolVar(&f.asJSON, "json", false, "print the result as JSON, and nothing else on stdout")
	flags.BoolVar(&f.Explain, "explain", false, "add the critical path and the hotspots")
	flags.BoolVar(&f.WhatIf, "what-if", false, "rerun with one change at a time, and rank them by the time saved")
	flags.BoolVar(&f.Compare, "compare", false, "run at every level that is feasible, and say what the cheaper ones miss")
	flags.IntVar(&f.Seeds, "seeds", 1, "run with `N` seeds, and give the mean and the spread")
	flags.BoolVar(&f.Utilisation, "utilisation", false, "add the bytes and busy time of every link and node")
	flags.StringVar(&f.report, "report", "", "write a self-contained HTML report to `FILE`")
	flags.StringVar(&f.trace, "trace", "", "write a timeline for Perfetto to `FILE`")
	flags.StringVar(&f.window, "window", "", "keep the time `FROM..TO` in full in a large report or trace, as in 1ms..1.2ms")
	return command
}

func (f *runFlags) run(command *cobra.Command, args []string) error {
	if f.Seeds < 1 || f.Seeds > mostSeeds {
		return diag.Errorf("--seeds %d is not from 1 to %d", f.Seeds, mostSeeds).Hint("try --seeds 5")
	}
	if err := guardOutputs(command, "report", "trace"); err != nil {
		return err
	}
	files, err := f.prepareFiles()
	if err != nil {
		return err
	}
	model, err := f.load(command, args)
	if err != nil {
		return err
	}
	bar := newProgressBar()
	tell, stop := watchRun(model.Network(), func(warning string) { printWarnings(command, []string{warning}) })
	f.Progress = func(seconds, done float64) { tell(done); bar.show(seconds, done) }
	f.Command = commandLine()
	result, err := cutthrough.Run(command.Context(), model, f.RunOptions)
	stop()
	bar.clear()
	if result == nil {
		printWarnings(command, model.Warnings())
		return err
	} else if err != nil {
		levels := func() string { return strings.TrimPrefix(describeLevels(result.Compare), "\n") }
		return errors.Join(err, present(command, map[string]any{"compare": result.Compare}, result.Warnings, f.asJSON, levels))
	}
	// The answer is printed even if a file cannot be written.
	err = present(command, result, result.Warnings, f.asJSON, func() string { return summarise(result) })
	for _, file := range files {
		err = errors.Join(err, fileio.Write(command.Context(), file.path, func(w io.Writer) error {
			_, err := file.content.WriteTo(w)
			return err
		}))
	}
	return err
}

type outputFile struct {
	path    string
	content *bytes.Buffer
}

func (f *runFlags) prepareFiles() (files []outputFile, err error) {
	for _, output := range []struct {
		path   string
		writer *io.Writer
	}{{f.report, &f.Report}, {f.trace, &f.Trace}} {
		if output.path != "" {
			files = append(files, outputFile{output.path, new(bytes.Buffer)})
			*output.writer = files[len(files)-1].content
		}
	}
	switch {
	case f.window != "" && files == nil:
		err = diag.Errorf("--window has no effect without --report or --trace").Hint("add --report why.html")
	case f.window != "":
		err = f.parseWindow()
	}
	return files, err
}

func (f *runFlags) parseWindow() error {
	at := diag.Pos{File: "--window"}
	from, to, _ := strings.Cut(f.window, "..")
	var start, end sim.Time
	if cmp.Or(config.Decode(config.NewScalar(from, at), "", &start), config.Decode(config.NewScalar(to, at), "", &end)) != nil || end <= start {
		return at.Errorf("%q is not two times in order", f.window).Hint("write them with units, as in 1ms..1.2ms")
	}
	f.WindowFrom, f.WindowTo = start.Seconds(), end.Seconds()
	return nil
}
