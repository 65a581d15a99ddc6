package workers

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestAJobHasNothingOfTheOneWhoseFolderItReuses(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	w := &worker{Manager: r.Manager, options: r.options(), memory: &memoryPool{size: 1 << 30}}
	defer w.spare.Clear()
	earlier := must(newScratch())
	check(t, os.WriteFile(earlier.Source(), []byte(strings.Repeat("x", 4<<20)), 0o600))
	check(t, os.WriteFile(earlier.Result(), []byte("{}"), 0o600))
	w.releaseScratch(earlier, false)

	dir := must(w.takeScratch())
	if _, err := os.Stat(dir.Result()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the earlier result is still there (%v)", err)
	}
	upload := submission("a", "short")
	job := must(r.catalog.Job(t.Context(), must(r.Accept(t.Context(), upload)).Id))
	check(t, (&attempt{worker: w, job: job}).fetchSource(t.Context(), dir))
	wanted := must(io.ReadAll(io.NewSectionReader(upload.Body, 0, upload.Input.Source.Size)))
	if got := must(os.ReadFile(dir.Source())); string(got) != string(wanted) {
		t.Errorf("the source has %d bytes, and should have %d", len(got), len(wanted))
	}
	w.releaseScratch(dir, true)
	if _, err := os.Stat(string(dir.Dir)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder of a job that failed stays (%v)", err)
	}
}
