package workers

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/voxkiln/voxkiln/workers/internal/exchange"
)

const (
	scratchPrefix = "voxkiln-job-"
	scratchLock   = "lock"
	// scratchGrace covers the moment between making a folder and locking it.
	scratchGrace = 5 * time.Second
)

// A scratch is an attempt's temporary folder. Its lock tells other workers on
// the machine that it is in use.
type scratch struct {
	exchange.Dir
	lock *flock.Flock
}

// takeScratch returns a folder that is empty, but for any source of the job before.
func (w *worker) takeScratch() (*scratch, error) {
	if s, ok := w.spare.Take(); ok {
		return s, nil
	}
	return newScratch()
}

// releaseScratch ends the use of a folder. Unless that failed, perhaps for lack of space, the next job may write over its source.
func (w *worker) releaseScratch(s *scratch, failed bool) {
	source, err := os.Lstat(s.Source())
	if failed || err != nil || !source.Mode().IsRegular() || s.keepOnlySource() != nil {
		s.remove()
		return
	}
	w.spare.Keep(s, source.Size(), (*scratch).remove)
}

func (s *scratch) keepOnlySource() error {
	entries, err := os.ReadDir(string(s.Dir))
	for _, entry := range entries {
		if path := filepath.Join(string(s.Dir), entry.Name()); path != s.Source() && path != s.lock.Path() {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}

func newScratch() (*scratch, error) {
	path, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return nil, fmt.Errorf("make the job's folder: %w", err)
	}
	s := &scratch{Dir: exchange.Dir(path), lock: flock.New(filepath.Join(path, scratchLock))}
	if err := s.lock.Lock(); err != nil {
		s.remove()
		return nil, fmt.Errorf("lock the job's folder: %w", err)
	}
	return s, nil
}

func (s *scratch) remove() {
	_ = s.lock.Close()
	_ = os.RemoveAll(string(s.Dir))
}

// removeAbandonedScratch removes the folders of workers that were killed, each
// of which may hold a whole source.
func removeAbandonedScratch() {
	entries, _ := os.ReadDir(os.TempDir()) // newScratch reports an unusable folder.
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		path := filepath.Join(os.TempDir(), entry.Name())
		s := &scratch{Dir: exchange.Dir(path), lock: flock.New(filepath.Join(path, scratchLock))}
		if info, err := os.Lstat(s.lock.Path()); err != nil || time.Since(info.ModTime()) < scratchGrace {
			continue
		}
		if locked, _ := s.lock.TryLock(); locked {
			s.remove()
		}
	}
}
