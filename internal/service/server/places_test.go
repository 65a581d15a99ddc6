package server

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestNamesTakeTurnsAtThePlaces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPlaces(4)
		want := func(party string, granted bool, why string) {
			t.Helper()
			time.Sleep(time.Millisecond)
			if p.ask(party, true, true) != granted {
				t.Fatalf("%s: %s is given a place: %t, with %v held", why, party, !granted, p.held)
			}
		}
		for range 3 {
			want("a", true, "there is room")
		}
		want("a", false, "the last place is for another name")
		want("b", true, "it holds none")
		want("c", false, "all are taken")
		want("d", false, "all are taken")
		p.leave("a")
		want("a", false, "others wait with fewer")
		want("d", false, "c has waited longer")
		if !p.ask("c", true, false) {
			t.Fatal("c is not told that its turn has come")
		}
		want("d", false, "to look costs c no turn")
		want("c", true, "it is its turn")
		p.leave("c")
		want("c", false, "d has waited longer")
		time.Sleep(turnLife)
		want("c", true, "d has stopped asking")
	})
}

func TestALoneNameHasEveryPlace(t *testing.T) {
	p := newPlaces(2)
	for i := range 3 {
		if granted := p.ask("", false, true); granted != (i < 2) {
			t.Errorf("with %d of 2 places, it is given another: %t", i, granted)
		}
	}
}
