// Package reuse keeps a temporary file for a moment after its use, for the next piece of work. To write over
// a file's cached pages takes under half the processor time that new ones do.
package reuse

import (
	"sync"
	"time"
)

const (
	// life covers the gap between two pieces of work while there is a queue of them.
	life = time.Second
	// A file of fewer than leastBytes saves nothing, and one of more than mostBytes holds too much of the disk.
	leastBytes, mostBytes = 4 << 20, 256 << 20
)

// A Slot holds at most one thing. Its zero value is empty, and it is safe for concurrent use.
type Slot[T any] struct {
	mu   sync.Mutex
	held *kept[T]
}

type kept[T any] struct {
	thing   T
	discard func(T)
}

// Keep offers a thing that takes some bytes of the disk to the next Take. It calls discard unless one comes soon.
func (s *Slot[T]) Keep(thing T, bytes int64, discard func(T)) {
	if bytes < leastBytes || bytes > mostBytes {
		discard(thing)
		return
	}
	offer := &kept[T]{thing, discard}
	s.replace(offer).end()
	time.AfterFunc(life, func() { s.withdraw(offer).end() })
}

// Take returns what the slot holds, which is then the caller's.
func (s *Slot[T]) Take() (thing T, ok bool) {
	if k := s.replace(nil); k != nil {
		return k.thing, true
	}
	return thing, false
}

// Clear discards what the slot holds.
func (s *Slot[T]) Clear() { s.replace(nil).end() }

func (s *Slot[T]) replace(next *kept[T]) *kept[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	former := s.held
	s.held = next
	return former
}

// withdraw returns nil if the offer has been taken or replaced.
func (s *Slot[T]) withdraw(offer *kept[T]) *kept[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held != offer {
		return nil
	}
	s.held = nil
	return offer
}

func (k *kept[T]) end() {
	if k != nil {
		k.discard(k.thing)
	}
}
