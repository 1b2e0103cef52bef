package folder

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strconv"
)

const (
	// earlier holds the results of other builds, each as a numbered sweep folder.
	earlier = "earlier"
	// moving is the name of such a folder until it is complete.
	moving = "moving"
)

// IsOfAnotherBuild reports whether another build of the program was the last to use the folder.
func (f *Folder) IsOfAnotherBuild() bool { return f.lastWriter.Build != f.Pool.Program.Build }

// TakeOver moves aside what another build has written, since this one may give other results for the same points.
// It returns where that is now, or "" if there was nothing. No other process may be adding points.
//
// The marker changes last, so the next sweep finishes a move that was cut short.
func (f *Folder) TakeOver(ctx context.Context) (kept string, err error) {
	if !f.IsOfAnotherBuild() {
		return "", nil
	}
	recorded, err := f.RecordedIDs()
	if err == nil && (len(recorded) > 0 || exists(f.Path(Table)) || exists(f.Path(earlier, moving))) {
		kept, err = f.moveAside(ctx)
	}
	if err != nil {
		return "", err
	}
	return kept, f.writeMarker(ctx)
}

func (f *Folder) moveAside(ctx context.Context) (kept string, err error) {
	if err := os.MkdirAll(f.Path(earlier, moving), 0o777); err != nil {
		return "", err
	}
	if err := WriteJSON(ctx, f.Path(earlier, moving, markerFile), f.lastWriter); err != nil {
		return "", err
	}
	for _, name := range contents {
		if from, to := f.Path(name), f.Path(earlier, moving, name); exists(from) && !exists(to) {
			if err := os.Rename(from, to); err != nil {
				return "", err
			}
		}
	}
	number := 1
	for exists(f.Path(earlier, strconv.Itoa(number))) {
		number++
	}
	kept = f.Path(earlier, strconv.Itoa(number))
	return kept, errors.Join(os.Rename(f.Path(earlier, moving), kept), f.makeStores())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
