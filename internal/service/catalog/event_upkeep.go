package catalog

import (
	"context"
	"errors"
	"time"
)

// wantedKey is an empty file, whose age says when a front end last had a webhook. Workers learn of the webhook from it alone.
const wantedKey = "webhook/wanted"

// WantedTime is how long WantEvents lasts, so that events do not pile up for a webhook that has been taken away.
const WantedTime = 72 * time.Hour

// WantEvents has every process of the store record events for WantedTime, or stop doing so now.
func (c *Catalog) WantEvents(ctx context.Context, wanted bool) error {
	c.wantsEvents.Store(wanted)
	if wanted {
		return c.mark(ctx, wantedKey)
	}
	if missing, err := c.lacks(ctx, wantedKey); missing || err != nil {
		return err
	}
	return storeError(c.store.Delete(ctx, wantedKey))
}

// EventsWanted reports whether events are recorded. It keeps no answer, since a stale "no" would lose one.
func (c *Catalog) EventsWanted(ctx context.Context) (bool, error) {
	if c.wantsEvents.Load() {
		return true, nil
	}
	info, err := c.peek(ctx, wantedKey)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil && time.Since(info.Modified) < WantedTime, storeError(err)
}

// sweepEvents removes old events only when there is no webhook to send them to.
func (g *collector) sweepEvents(ctx context.Context) error {
	if wanted, err := g.EventsWanted(ctx); wanted || err != nil {
		return err
	}
	return g.each(ctx, eventPrefix, g.History, func(string) bool { return false }, g.removeRecord)
}

func (v *verifier) checkEvent(ctx context.Context, key string) error {
	_, err := inspect[Event](ctx, v, key, func(ctx context.Context, _ *UnreadableError) (string, error) {
		if err := v.SettleEvent(ctx, key); !errors.Is(err, ErrNotFound) {
			return "rebuilt from the record that it tells of", err
		}
		return "removed, as no record shows what it told of", v.CloseEvent(ctx, key)
	})
	return err
}
