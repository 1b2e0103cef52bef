package folder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
)

const (
	// A sweep that has just been killed may hold its lock for a moment more.
	lockWait = 500 * time.Millisecond
	// An owner touches its file at every heartbeat, and counts as dead after ownerTimeout without one.
	heartbeat, ownerTimeout = 10 * time.Second, 2 * time.Minute
)

// lock keeps other sweeps out, until unlock is called or the process ends.
func (f *Folder) lock(ctx context.Context) (unlock func() error, err error) {
	held := flock.New(f.Path(lockFile), flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	ctx, stop := context.WithTimeout(ctx, lockWait)
	defer stop()
	switch _, err := held.TryLockContext(ctx, 10*time.Millisecond); {
	case err == nil:
		return held.Close, nil
	case errors.Is(err, errors.ErrUnsupported), errors.Is(err, syscall.ENOLCK):
		return f.lockByOwnerFile()
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("another sweep is writing %s\n   wait for it to end, or give --out another folder", f.Dir)
	default:
		return nil, f.cannotLock(err)
	}
}

func (f *Folder) cannotLock(err error) error {
	return fmt.Errorf("cannot lock %s: %w\n   give --out a folder that you may write", f.Dir, fileio.Reason(err))
}

// An owner is the process that has a folder on a file system without locks, such as Lustre mounted with noflock.
type owner struct {
	Host    string `json:"host"`
	Process int    `json:"process"`
}

// lockByOwnerFile takes the place of a lock with a file that only one process can make.
func (f *Folder) lockByOwnerFile() (unlock func() error, err error) {
	path := f.Path(ownerFile)
	host, _ := os.Hostname() // Without a name, only the timeout shows that an owner has died.
	var other owner
	if info, err := os.Stat(path); err == nil {
		isHere := ReadJSON(path, &other) == nil && host != "" && other.Host == host
		if time.Since(info.ModTime()) > ownerTimeout || isHere && !isRunning(other.Process) {
			_ = remove(path) // If this fails, so does the creation below.
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("another sweep is writing %s: process %d on %q\n   wait for it to end; if it was killed, wait %.0f minutes or remove %s",
			f.Dir, other.Process, other.Host, ownerTimeout.Minutes(), path)
	} else if err != nil {
		return nil, f.cannotLock(err)
	}
	if err := errors.Join(json.NewEncoder(file).Encode(owner{host, os.Getpid()}), file.Close()); err != nil {
		return nil, errors.Join(f.cannotLock(err), remove(path))
	}
	done := make(chan struct{})
	go keepTouching(path, done)
	return func() error {
		close(done)
		return remove(path)
	}, nil
}

func keepTouching(path string, done <-chan struct{}) {
	for beats := time.Tick(heartbeat); ; {
		select {
		case now := <-beats:
			_ = os.Chtimes(path, now, now) // The next heartbeat may succeed.
		case <-done:
			return
		}
	}
}

func isRunning(id int) bool {
	process, err := os.FindProcess(id)
	return err == nil && (runtime.GOOS == "windows" || !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone))
}
