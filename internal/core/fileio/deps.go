package fileio

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"sync"
)

// Contents says what some paths held: a file's SHA-256, or one of the words below.
type Contents map[string]string

const (
	absent     = "absent"
	folder     = "folder"
	unreadable = "unreadable"
	// unsteady is for a file that changed while it was in use. No later look agrees with it.
	unsteady = "unsteady"
)

// errPipe is for what a DepTracker cannot look at without using it up.
var errPipe = errors.New("it is a pipe or a device, which can be read only once")

// A DepTracker notes every path that Open and Stat are given under its context, found or not, so that a result can be tied
// to all that it came from. Its zero value is ready.
type DepTracker struct {
	// Noted, if not nil, hears of each note at once, in case the process does not live to Take them.
	Noted func(path, content string)

	lock  sync.Mutex
	noted Contents
	// digests spares reading a file again while its size and time stay the same.
	digests map[string]digest
}

type digest struct {
	of  fs.FileInfo
	sum string
}

type ledgerKey struct{}

// Watch returns a context under which the ledger takes notes.
func (l *DepTracker) Watch(ctx context.Context) context.Context {
	return context.WithValue(ctx, ledgerKey{}, l)
}

// Take returns the notes since the last call.
func (l *DepTracker) Take() Contents {
	l.lock.Lock()
	defer l.lock.Unlock()
	taken := Contents{}
	maps.Copy(taken, l.noted)
	for path, before := range taken {
		if l.look(path) != before {
			taken[path] = unsteady
		}
	}
	clear(l.noted)
	return taken
}

// Changed returns the first path in order of name that no longer holds what it did, or "".
func (l *DepTracker) Changed(before Contents) (first string) {
	l.lock.Lock()
	defer l.lock.Unlock()
	for path, content := range before {
		if (first == "" || path < first) && l.look(path) != content {
			first = path
		}
	}
	return first
}

// Stat is os.Stat for a path on which a result may depend, if only by its absence. The context's DepTracker and its Guard hear of it.
func Stat(ctx context.Context, path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if g, isGuarded := ctx.Value(guardKey{}).(*guard); isGuarded && err == nil {
		g.note(path, info)
	}
	l, isWatched := ctx.Value(ledgerKey{}).(*DepTracker)
	if !isWatched {
		return info, err
	}
	l.note(path)
	if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil, errPipe
	}
	return info, err
}

func (l *DepTracker) note(path string) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.noted == nil {
		l.noted = Contents{}
	}
	if _, isNoted := l.noted[path]; isNoted {
		return
	}
	l.noted[path] = l.look(path)
	if l.Noted != nil {
		l.Noted(path, l.noted[path])
	}
}

func (l *DepTracker) look(path string) string {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return absent
	case err == nil && info.IsDir():
		return folder
	case err != nil || !info.Mode().IsRegular():
		return unreadable
	}
	if known, ok := l.digests[path]; ok && IsUntouched(known.of, info) {
		return known.sum
	}
	sum, err := Digest(path)
	if err != nil {
		return unreadable
	}
	if l.digests == nil {
		l.digests = map[string]digest{}
	}
	l.digests[path] = digest{info, sum}
	return sum
}

// IsUntouched reports whether two looks found the same file, with the same size and time.
func IsUntouched(before, after fs.FileInfo) bool {
	return os.SameFile(before, after) && before.Size() == after.Size() && before.ModTime().Equal(after.ModTime())
}

// Digest returns the SHA-256 of a file's bytes.
func Digest(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
