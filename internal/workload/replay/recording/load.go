package recording

import (
	"context"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
	"github.com/cutthrough-sim/cutthrough/internal/formats/otf2"
)

// IsRecording reports whether a path names something that Load reads.
func IsRecording(ctx context.Context, path string) bool {
	anchor, _ := otf2.Find(ctx, path)
	return anchor != "" || mpitrace.IsFile(ctx, path)
}

// Load reads a recording of ours or an OTF2 archive, which was named at a place.
func Load(ctx context.Context, path string, at diag.Pos) (*mpitrace.Recording, error) {
	switch anchor, err := otf2.Find(ctx, path); {
	case err != nil:
		return nil, err
	case anchor != "":
		return otf2.Load(ctx, anchor)
	}
	return mpitrace.Load(ctx, path, at)
}
