package server

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
)

const (
	// placeRetry is when a caller that found no place is told to ask again, and turnLife how long its turn is kept for it.
	placeRetry = time.Second
	turnLife   = 3 * placeRetry
)

// places shares out the uploads that a front end takes at once. A caller that is refused keeps its party's turn by asking again.
type places struct {
	mu   sync.Mutex
	free int
	// held counts each party's places, and turns holds the parties that wait for one.
	held  map[string]int
	turns map[string]turn
}

type turn struct{ since, asked time.Time }

func newPlaces(count int) *places {
	return &places{free: count, held: map[string]int{}, turns: map[string]turn{}}
}

// ask reports whether a party may have a place, and with take gives it one. A free place is kept for each waiting party that
// holds fewer, or as many and has waited longer. If the party has rivals, the last one is also kept for whoever holds none.
func (p *places) ask(party string, rivals, take bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(p.turns, func(_ string, t turn) bool { return now.Sub(t.asked) > turnLife })
	own, waiting := p.turns[party]
	if !waiting {
		own.since = now
	}
	kept := 0
	for other, t := range p.turns {
		earlier := !waiting || t.since.Before(own.since)
		if other != party && (p.held[other] < p.held[party] || p.held[other] == p.held[party] && earlier) {
			kept++
		}
	}
	if rivals && p.held[party] > 0 {
		kept = max(kept, 1)
	}
	if p.free <= kept {
		p.turns[party] = turn{since: own.since, asked: now}
		return false
	}
	if take {
		delete(p.turns, party)
		p.held[party]++
		p.free--
	}
	return true
}

func (p *places) leave(party string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free++
	p.held[party]--
	if p.held[party] == 0 {
		delete(p.held, party)
	}
}

// awaitEmpty returns once no place is held, or ctx ends.
func (p *places) awaitEmpty(ctx context.Context) {
	empty := func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return len(p.held) == 0
	}
	for !empty() && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
}

// askPlace refuses a caller for whom there is no place. With take it gives one, until leavePlace.
func (s *service) askPlace(ctx context.Context, take bool) error {
	party := catalog.CallerOf(ctx).Party()
	rivals := s.Tokens != nil && slices.ContainsFunc(s.Tokens.Get(), func(t token) bool {
		return t.role >= writer && catalog.Caller{Name: t.name, Scope: t.scope}.Party() != party
	})
	if s.places.ask(party, rivals, take) {
		return nil
	}
	message := fmt.Sprintf("the server takes %d uploads at once, and has no place for this one: send it again in a second", s.Uploads)
	return exhausted(message, placeRetry).Err()
}

func (s *service) leavePlace(ctx context.Context) { s.places.leave(catalog.CallerOf(ctx).Party()) }
