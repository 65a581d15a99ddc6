package push

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/voxkiln/voxkiln/internal/outdir"
	"github.com/voxkiln/voxkiln/internal/project"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// An entry is what one folder last knew of an asset on a service.
type entry struct {
	// Revision is the last that it saw published as its own, and Queued holds those that it has asked for since.
	Revision uint32   `json:"revision"`
	Queued   []uint32 `json:"queued,omitempty"`
	// Job is the last of those bakes.
	Job string `json:"job,omitempty"`
	// Tags are those that the project gave.
	Tags []string `json:"tags,omitempty"`
}

func (e entry) owns(revision uint32) bool {
	return revision > 0 && (revision == e.Revision || slices.Contains(e.Queued, revision))
}

// with adds a bake, and keeps what was known, since that bake may fail.
func (e entry) with(job *voxkilnv1.Job, tags []string) entry {
	e.Queued = append(e.Queued, job.Revision)
	e.Job = job.Id
	e.Tags = slices.Concat(tags, without(e.Tags, tags))
	return e
}

// A journal tells a folder's own work on a service from that of others. Without one, a push takes all that is there for theirs.
type journal struct {
	folder outdir.Folder
	name   string

	mu      sync.Mutex
	entries map[string]entry
}

func openJournal(p *project.Project, address string) *journal {
	j := &journal{
		folder: outdir.Folder{Path: filepath.Join(p.Dir(), project.LocalFolder)},
		name:   fmt.Sprintf("pushed-%.8x.json", sha256.Sum256([]byte(address))),
	}
	data, _ := os.ReadFile(filepath.Join(j.folder.Path, j.name)) // One that is missing or damaged is empty.
	if json.Unmarshal(data, &j.entries) != nil || j.entries == nil {
		j.entries = map[string]entry{}
	}
	return j
}

func (j *journal) last(id string) entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.entries[id]
}

func (j *journal) note(id string, e entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries[id] = e
}

func (j *journal) save() error {
	data, err := json.Marshal(j.entries)
	if err != nil {
		return err
	}
	return j.folder.WriteFile(j.name, data)
}
