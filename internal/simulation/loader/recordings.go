package loader

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/formats/chakra"
	"github.com/cutthrough-sim/cutthrough/internal/formats/hpl"
	"github.com/cutthrough-sim/cutthrough/internal/formats/kineto"
	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
	"github.com/cutthrough-sim/cutthrough/internal/formats/otf2"
	"github.com/cutthrough-sim/cutthrough/internal/formats/simgrid"
	"github.com/cutthrough-sim/cutthrough/internal/formats/timings"
)

// IsRecording reports whether a file is the trace of a real program, or part of one: ours, OTF2's, SimGrid's, Chakra's or PyTorch's.
func IsRecording(ctx context.Context, path string) bool {
	head := fileio.Head(ctx, path, headSize)
	if head == nil {
		return false
	}
	if mpitrace.IsRecording(head) || otf2.IsAnchor(head) || isInArchive(ctx, path) || chakra.IsFile(path, head) || kineto.IsProfile(head) {
		return true
	}
	head = fileio.Tidy(head)
	return bytes.IndexByte(head, 0) < 0 && !IsMachine(head) && simgrid.IsTrace(ctx, path, head)
}

// GPUTraceKind returns the kind of workload that replays a file or a folder of them, if it is a trace of GPUs, or else "".
func GPUTraceKind(ctx context.Context, path string) string {
	switch {
	case chakra.IsTrace(ctx, path):
		return "chakra"
	case kineto.IsTrace(ctx, path):
		return "pytorch"
	}
	return ""
}

// IsBenchmarkLog reports whether a file holds timings that calibrate reads.
func IsBenchmarkLog(ctx context.Context, path string) bool {
	head := fileio.Tidy(fileio.Head(ctx, path, headSize))
	wholeLines := head[:bytes.LastIndexByte(head, '\n')+1]
	return hpl.IsOutput(head) || timings.AreIn(head) && new(timings.Set).Read(wholeLines, path, new(diag.Warnings)) == nil
}

// isInArchive reports whether a file holds the definitions or the events of an OTF2 archive.
func isInArchive(ctx context.Context, path string) bool {
	path, err := filepath.EvalSymlinks(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	extension := filepath.Ext(path)
	return err == nil && (extension == ".def" || extension == ".evt") &&
		slices.ContainsFunc([]string{strings.TrimSuffix(path, extension), filepath.Dir(path)}, func(archive string) bool {
			return otf2.IsAnchor(fileio.Head(ctx, archive+".otf2", headSize))
		})
}
