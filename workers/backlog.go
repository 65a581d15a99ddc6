package workers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// listingLife is how long one listing of a lane gives queue positions.
const listingLife = 500 * time.Millisecond

// ampleRoom is more jobs than are likely to arrive in that time.
const ampleRoom = 256

// A backlog is what this process knows of the open jobs. It comes from the records, so it outlives the queue.
type backlog struct {
	sync.Mutex
	lanes map[catalog.Lane]listing
	swept survey
}

// A survey is what the last sweep saw: the jobs that were running, and the party of each open job.
type survey struct {
	running map[string]bool
	parties map[string]string
}

type listing struct {
	ids  []string
	time time.Time
}

func (b *backlog) noteSweep(swept survey) {
	b.Lock()
	defer b.Unlock()
	b.swept = swept
}

// open returns a lane's open jobs, oldest first, from a recent listing if that will do.
func (m *Manager) open(
	ctx context.Context, lane catalog.Lane, willDo func(ids []string) bool,
) (ids []string, swept survey, err error) {
	b := &m.backlog
	b.Lock()
	known := b.lanes[lane]
	swept = b.swept
	b.Unlock()
	if time.Since(known.time) < listingLife && willDo(known.ids) {
		return known.ids, swept, nil
	}
	ids, err = m.catalog.OpenJobs(ctx, lane)
	if err != nil {
		return nil, swept, err
	}
	b.Lock()
	defer b.Unlock()
	if b.lanes == nil {
		b.lanes = map[catalog.Lane]listing{}
	}
	b.lanes[lane] = listing{ids, time.Now()}
	return ids, swept, nil
}

// Job returns a job as clients see it.
func (m *Manager) Job(ctx context.Context, id string) (*voxkilnv1.Job, error) {
	job, err := m.catalog.Job(ctx, id)
	if err != nil {
		return nil, err
	}
	return m.Describe(ctx, job), nil
}

// Describe adds its latest progress to a running job, and its position to a queued one if the
// store answers. A job that has just started may count as ahead of it until the next sweep.
// A caller with a scope gets no position, which would count the jobs of others.
func (m *Manager) Describe(ctx context.Context, job *catalog.Job) *voxkilnv1.Job {
	job.SourceSha256 = job.Input.Source.SHA256
	job.Recipe = job.Input.Recipe
	job.Tags = job.Input.Tags
	if job.State != voxkilnv1.StateQueued || !catalog.CallerOf(ctx).Scope.Whole() {
		m.freshen(ctx, job)
		return job.Job
	}
	if ids, swept, err := m.open(ctx, job.Lane, func(ids []string) bool { return slices.Contains(ids, job.Id) }); err == nil {
		job.QueuePosition = new(swept.position(job, ids))
	}
	return job.Job
}

// position returns a job's place among the open ones, if the parties take turns. A job that no sweep has seen counts as of its party.
func (s survey) position(job *catalog.Job, ids []string) uint32 {
	own := job.Party()
	lines := map[string][]string{}
	for _, id := range ids {
		party, known := s.parties[id]
		if !known {
			party = own
		}
		if !s.running[id] {
			lines[party] = append(lines[party], id)
		}
	}
	round, _ := slices.BinarySearch(lines[own], job.Id)
	ahead := 0
	for _, line := range lines {
		ahead += min(len(line), round)
		if len(line) > round && line[round] < job.Id {
			ahead++
		}
	}
	return uint32(ahead + 1)
}

// A FullError refuses a job for now.
type FullError struct {
	limit int
	// RetryAfter is a pause after which there may be room.
	RetryAfter time.Duration
}

func (e *FullError) Error() string {
	return fmt.Sprintf("the queue is full, at its limit of %d jobs: send it again in %v", e.limit, e.RetryAfter)
}

// CheckRoom returns a *FullError if the lane of a kind of job has limit open jobs of the caller's party, and the store's error
// if that is full. The repeat of a submission that has a key always has room.
// Uploads that race may pass the limit together.
func (m *Manager) CheckRoom(ctx context.Context, kind, key string, limit int) error {
	if err := m.catalog.CheckRoom(ctx); err != nil && !m.Repeats(ctx, key) {
		return err
	}
	ids, swept, err := m.open(ctx, laneOf(kind), func(ids []string) bool { return len(ids)+ampleRoom < limit })
	if err != nil || len(ids) < limit || m.Repeats(ctx, key) {
		return err
	}
	if room, err := m.hasRoom(ctx, ids, swept, limit); room || err != nil {
		return err
	}
	return &FullError{limit: limit, RetryAfter: 2 * time.Second}
}

// hasRoom reports whether fewer than limit of some open jobs are of the caller's party.
// It reads only jobs that no sweep has seen, and only until the answer is sure.
func (m *Manager) hasRoom(ctx context.Context, ids []string, swept survey, limit int) (bool, error) {
	own := catalog.CallerOf(ctx).Party()
	count := 0
	var unseen []string
	for _, id := range ids {
		if party, known := swept.parties[id]; !known {
			unseen = append(unseen, id)
		} else if party == own {
			count++
		}
	}
	for ; count < limit && count+len(unseen) >= limit; unseen = unseen[1:] {
		job, err := m.catalog.Job(ctx, unseen[0])
		if errors.Is(err, catalog.ErrUnavailable) {
			return false, err
		}
		if err != nil || job.Party() == own { // Its record may be yet to come.
			count++
		}
	}
	return count < limit, nil
}
