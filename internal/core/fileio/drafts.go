package fileio

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// A draft is the file that Write fills, and then renames.
const draftPrefix = ".cutthrough-"

// drafts holds the open drafts of this process.
var drafts = draftSet{open: map[*os.File]bool{}}

type draftSet struct {
	lock sync.Mutex
	open map[*os.File]bool
}

func (s *draftSet) create(dir string) (*os.File, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	draft, err := os.CreateTemp(dir, draftPrefix+"*")
	if err == nil {
		s.open[draft] = true
	}
	return draft, err
}

func (s *draftSet) remove(draft *os.File) {
	_ = os.Remove(draft.Name()) // It may have been renamed.
	s.lock.Lock()
	defer s.lock.Unlock()
	delete(s.open, draft)
}

// Abandon is for a process that is about to exit while it may be writing. It removes the drafts, and lets no other begin.
func Abandon() { drafts.abandon() }

func (s *draftSet) abandon() {
	s.lock.Lock()
	for draft := range s.open {
		_ = draft.Close() // Windows removes no open file.
		_ = os.Remove(draft.Name())
	}
}

// RemoveDrafts clears a folder, as far as it can, of what Write leaves when its process is killed.
func RemoveDrafts(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
