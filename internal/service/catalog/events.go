package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/voxkiln/voxkiln/internal/service/store"
)

// An Event is the record of a change that the webhook's receiver has yet to hear of.
//
// The store cannot write two keys at once. So the record is written empty before the change, and is given
// its body after it. The key names the change, so SettleEvent can fill one that was left empty, or is damaged.
type Event struct {
	stamp
	// Body is the JSON to post, or "" while the change is not known to have landed.
	Body string
	// Attempts counts the claims.
	Attempts int
	// Due is when it may next be claimed.
	Due time.Time
	// seal binds Body to the record's key, so that nothing damaged is signed.
	seal string
}

func (e *Event) fields() fields {
	return fields{"body": &e.Body, "attempts": &e.Attempts, "due": &e.Due, "seal": &e.seal}
}

func (*Event) expendable() {}

func (e *Event) fits(key string) bool { return e.Body == "" || e.seal == shortHash(key+e.Body) }

func shortHash(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// EventID returns the id that every delivery of the event under a key has.
func EventID(key string) string { return "msg_" + shortHash(key) }

// EventsSeen gets a value when this process records an event, and when OpenWork sees one.
func (c *Catalog) EventsSeen() <-chan struct{} { return c.eventsSeen }

// Events lists the events' records, in the order in which their jobs, batches or calls began.
func (c *Catalog) Events(ctx context.Context) (all []store.Info, err error) {
	err = eachPage(ctx, c.store, eventPrefix, func(infos []store.Info) error {
		all = append(all, infos...)
		return nil
	})
	return all, err
}

// Event returns an event's record.
func (c *Catalog) Event(ctx context.Context, key string) (*Event, error) {
	event, _, err := read[Event](ctx, c.store, key)
	return event, err
}

// longestDelay is the furthest ahead that an event can be due. A later time comes from a wrong clock, and is ignored.
const longestDelay = 2 * time.Hour

// ClaimEvent returns an event. If that has a body and is due, it also keeps other senders
// from it for a time, and reports so. A damaged record reads as one with no body.
func (c *Catalog) ClaimEvent(ctx context.Context, key string, lease time.Duration) (event *Event, claimed bool, err error) {
	event, err = update(ctx, c.store, key, func(e *Event, _ bool) error {
		wait := time.Until(e.Due)
		claimed = e.Body != "" && (wait <= 0 || wait > longestDelay)
		if !claimed {
			return errUnchanged
		}
		e.Attempts = max(e.Attempts, 0) + 1
		e.Due = time.Now().Add(lease).UTC()
		return nil
	})
	return event, claimed && err == nil, err
}

// DelayEvent ends a claim that did not deliver its event.
func (c *Catalog) DelayEvent(ctx context.Context, key string, due time.Time) error {
	_, err := update(ctx, c.store, key, func(e *Event, found bool) error {
		if !found {
			return errUnchanged
		}
		e.Due = due.UTC()
		return nil
	})
	return err
}

// CloseEvent removes an event that was delivered, or whose change never landed.
func (c *Catalog) CloseEvent(ctx context.Context, key string) error {
	return storeError(c.store.Delete(ctx, key))
}

// SettleEvent gives an event its body, from the record that it is about. It returns ErrNotFound if no record shows the change.
func (c *Catalog) SettleEvent(ctx context.Context, key string) error {
	subject, err := c.subjectOf(ctx, key)
	if errors.Is(err, ErrUnavailable) {
		return err
	} else if err != nil || subject.eventKey() != key {
		return ErrNotFound
	}
	return c.fillEvent(ctx, key, subject.eventBody())
}

// fillEvent is putEvent for an event that may have been delivered, and so must not come back.
func (c *Catalog) fillEvent(ctx context.Context, key, body string) error {
	if gone, err := c.lacks(ctx, key); gone || err != nil {
		return err
	}
	return c.putEvent(ctx, key, body)
}

// putEvent sees that an event has a record, and gives that a body unless it has one. Only an outage is an error.
func (c *Catalog) putEvent(ctx context.Context, key, body string) error {
	_, err := update(ctx, c.store, key, func(e *Event, found bool) error {
		if found && (e.Body != "" || body == "") {
			return errUnchanged
		}
		e.Body = body
		e.seal = shortHash(key + body)
		return nil
	})
	if errors.Is(err, ErrUnavailable) {
		return err
	}
	return nil
}

// expectEvent writes the empty record, and announces it as markOpen does.
func (c *Catalog) expectEvent(ctx context.Context, key string) error {
	if c.announce != nil {
		c.announce(ctx, false)
		defer c.announce(ctx, false)
	}
	return c.putEvent(ctx, key, "")
}

// updateAndTell is update for a record whose changes can be events.
func updateAndTell[T any, R interface {
	record[T]
	subject
}](ctx context.Context, c *Catalog, s store.Store, key string, change func(r R, found bool) error) (R, error) {
	event := ""
	r, err := update(ctx, s, key, func(r R, found bool) (err error) {
		event, err = c.foretell(ctx, r, func() error { return change(r, found) })
		return err
	})
	if err == nil {
		c.tell(ctx, event, r)
	}
	return r, err
}

// foretell applies change to r, which is yet to be written. If that makes an event, it writes the empty record, and returns its key.
func (c *Catalog) foretell(ctx context.Context, r subject, change func() error) (event string, _ error) {
	formerKey, formerBody := r.eventKey(), ""
	if formerKey != "" {
		formerBody = r.eventBody()
	}
	if err := change(); err != nil || r.eventKey() == formerKey {
		return "", err
	}
	if wanted, err := c.EventsWanted(ctx); !wanted {
		return "", err
	}
	if formerKey != "" { // Its writer may have died, and this write removes the proof that it happened.
		if err := c.fillEvent(ctx, formerKey, formerBody); err != nil {
			return "", err
		}
	}
	event = r.eventKey()
	if event == "" {
		return "", nil
	}
	return event, c.expectEvent(ctx, event)
}

// tell gives the event that foretell returned its body, once r has been written.
func (c *Catalog) tell(ctx context.Context, event string, r subject) {
	if event != "" {
		_ = c.putEvent(ctx, event, r.eventBody()) // The change stands without it, and a sender settles the event.
		c.eventsSeen.Send()
	}
}

// replaceAndTell is replace for a record that is an event.
func replaceAndTell[T any, R interface {
	record[T]
	subject
}](ctx context.Context, c *Catalog, key string, r R, lost store.Version) error {
	wanted, err := c.EventsWanted(ctx)
	if wanted {
		err = c.expectEvent(ctx, r.eventKey())
	}
	if err != nil {
		return err
	}
	if err := replace(ctx, c.store, key, r, lost); err != nil || !wanted {
		return err
	}
	_ = c.SettleEvent(ctx, r.eventKey()) // It reads the record, since another's may have won.
	c.eventsSeen.Send()
	return nil
}
