package catalog

import (
	"context"
	"errors"
	"strings"

	"github.com/voxkiln/voxkiln/internal/service/store"
)

// Announce has the catalog call announce before and after it marks a job or a batch as open. So
// others hear of the work even if this process dies between its writes. Call it before any other method.
func (c *Catalog) Announce(announce func(ctx context.Context, batch bool)) { c.announce = announce }

// markOpen writes the marker of a job or a round.
func (c *Catalog) markOpen(ctx context.Context, key string) error {
	if c.announce != nil {
		batch := strings.HasPrefix(key, batchMarkers)
		c.announce(ctx, batch)
		defer c.announce(ctx, batch)
	}
	c.indexWork.Send()
	return c.mark(ctx, key)
}

// openMarkers lists as far as the first event, of which there may be very many.
func (c *Catalog) openMarkers(ctx context.Context) (names []string, err error) {
	reached := errors.New("the events begin")
	err = eachPage(ctx, c.store, openPrefix, func(markers []store.Info) error {
		for _, marker := range markers {
			if strings.HasPrefix(marker.Key, eventPrefix) {
				return reached
			}
			names = append(names, strings.TrimPrefix(marker.Key, openPrefix))
		}
		return nil
	})
	if errors.Is(err, reached) {
		c.eventsSeen.Send()
		return names, nil
	}
	return names, err
}

// OpenWork returns, from one listing, what OpenJobs does for each lane, and whether a batch has an open round.
func (c *Catalog) OpenWork(ctx context.Context) (jobs map[Lane][]string, batches bool, err error) {
	names, err := c.openMarkers(ctx)
	if len(names) > 0 { // Other processes may be publishing.
		c.indexWork.Send()
	}
	jobs = map[Lane][]string{}
	for _, name := range names {
		if strings.HasPrefix(openPrefix+name, batchMarkers) {
			batches = true
			continue
		}
		lane, id, _ := strings.Cut(name, "/")
		jobs[Lane(lane)] = append(jobs[Lane(lane)], id)
	}
	return jobs, batches, err
}
