package reuse

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestEachThingIsTakenOrDiscardedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var slot Slot[string]
		discarded := make(chan string, 10)
		keep := func(thing string, bytes int64) { slot.Keep(thing, bytes, func(thing string) { discarded <- thing }) }
		keep("small", leastBytes-1)
		keep("large", mostBytes+1)
		keep("replaced", leastBytes)
		time.Sleep(life / 2)
		keep("taken", mostBytes)
		time.Sleep(life * 3 / 4)
		if thing, _ := slot.Take(); thing != "taken" {
			t.Errorf("the slot holds %q", thing)
		}
		keep("cleared", leastBytes)
		slot.Clear()
		keep("expired", leastBytes)
		time.Sleep(2 * life)
		if thing, ok := slot.Take(); ok {
			t.Errorf("the slot still holds %q", thing)
		}
		var got []string
		for len(discarded) > 0 {
			got = append(got, <-discarded)
		}
		if !slices.Equal(got, []string{"small", "large", "replaced", "cleared", "expired"}) {
			t.Errorf("these were discarded: %q", got)
		}
	})
}
