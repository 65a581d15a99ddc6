package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// eventPrefix is among the markers, so that an idle process needs no listing of its own
// to find events. It sorts after them, so that OpenWork need not list a backlog.
const eventPrefix = openPrefix + "webhook/"

// A subject is a record whose state can be an event.
type subject interface {
	// eventKey returns the key of that event, or "" if the state is none.
	eventKey() string
	eventBody() string
}

func jobEventKey(id string) string { return eventPrefix + id + "-job.json" }

func batchEventKey(id string, round uint32) string {
	return fmt.Sprintf("%s%s-batch-%d.json", eventPrefix, id, round)
}

func assetEventKey(job, asset string) string {
	return eventPrefix + job + "-asset/" + escapeID(asset) + ".json"
}

// splitEventKey returns the id of the job or batch in an event's key, and what follows it.
func splitEventKey(key string) (id, kind string) {
	id, kind, _ = strings.Cut(strings.TrimSuffix(strings.TrimPrefix(key, eventPrefix), ".json"), "-")
	return id, kind
}

func isEventKey(key string) bool {
	id, kind := splitEventKey(key)
	round, _ := strconv.ParseUint(strings.TrimPrefix(kind, "batch-"), 10, 32)
	return isID(id) && (key == jobEventKey(id) || key == batchEventKey(id, uint32(round)) || key == assetEventKey(id, assetOf(key)))
}

// subjectOf returns the record that an event is about, which may since have changed.
func (c *Catalog) subjectOf(ctx context.Context, key string) (subject, error) {
	id, kind := splitEventKey(key)
	switch {
	case kind == "job":
		job, _, err := read[Job](ctx, c.store, jobKey(id)) // Mending it would settle its event again.
		return job, err
	case strings.HasPrefix(kind, "batch-"):
		return c.Batch(ctx, id)
	}
	made, err := c.latest(ctx, assetOf(key)) // Otherwise the change could land after its event was dropped.
	if err != nil || made.Job == id {
		return made, err
	}
	err = eachRecord(ctx, c.store, historyPrefix(assetOf(key)), func(former *Revision, _ store.Info) error {
		if former.Job == id {
			made = former
		}
		return nil
	}, func(*UnreadableError, store.Info) error { return nil })
	return made, err
}

// payload has the form that the Standard Webhooks specification recommends.
func payload(kind string, when time.Time, data any) string {
	body, _ := json.Marshal(struct { // The record that data comes from encodes too.
		Type      string    `json:"type"`
		Timestamp time.Time `json:"timestamp"`
		Data      any       `json:"data"`
	}{kind, when.UTC(), data})
	return string(body)
}

func (j *Job) eventKey() string {
	if j.GetState() != voxkilnv1.StateFailed {
		return ""
	}
	return jobEventKey(j.Id)
}

func (j *Job) eventBody() string { return payload("job.failed", j.EndTime.AsTime(), message(&j.Job)) }

func (b *Batch) eventKey() string {
	if b.Batch == nil || b.State == voxkilnv1.StateRunning {
		return ""
	}
	return batchEventKey(b.Id, b.Round)
}

func (b *Batch) eventBody() string {
	return payload("batch.ended", b.EndTime.AsTime(), message(&b.Batch))
}

func (r *Revision) eventKey() string {
	if !isID(r.Job) {
		return ""
	}
	return assetEventKey(r.Job, r.Manifest.GetAsset())
}

// eventBody leaves the manifest out, as one can take a megabyte.
func (r *Revision) eventBody() string {
	m := r.Manifest
	data := fields{"asset": m.Asset, "revision": m.Revision}
	if r.By != "" {
		data["by"] = r.By
	}
	if r.deleted {
		return payload("asset.deleted", r.floorTime, data)
	}
	data["tags"] = append([]string{}, m.Tags...)
	data["footprint"] = message(new(m.Footprint()))
	if m.RestoredFrom != nil {
		data["restoredFrom"] = m.RestoredFrom
	} else {
		data["job"] = r.Job
	}
	return payload("asset.published", cmp.Or(r.Time, time.Now()), data)
}
