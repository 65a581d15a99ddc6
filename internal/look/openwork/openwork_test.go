package openwork

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

func study(t *testing.T, source *mesh.Mesh) *Study {
	t.Helper()
	s, err := NewStudy(t.Context(), source, 100, false)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestRefitMovesABoxOnToItsSourceWithinEachReach(t *testing.T) {
	source := shapes.Blocks([6]float32{-1, -1, -1, 1, 1, 1})
	welded, _ := mesh.Weld(shapes.Bare(shapes.Place(source, 0.9, mesh.Vec3{X: 0.05})))
	box := welded[0]
	reach := slices.Repeat([]float32{1}, len(box.Positions))
	reach[0] = 0
	held := box.Positions[0]
	if err := study(t, source).Refit(t.Context(), box, Refit{Steps: 40, Reach: reach}); err != nil {
		t.Fatal(err)
	}
	if box.Positions[0] != held {
		t.Errorf("a vertex with no reach moved from %v to %v", held, box.Positions[0])
	}
	if volume := shapes.Volume(box); volume < 7.6 || volume > 8.2 {
		t.Errorf("the volume went from 5.8 to %v, and the source's is 8", volume)
	}
}

func TestACardRestoresALostLeafAndLeavesItsHoleClear(t *testing.T) {
	body := shapes.Blocks([6]float32{-1, -1, -1, 0, 1, 1})
	leaf := shapes.Blocks(
		[6]float32{0.3, -0.3, -0.01, 0.9, -0.15, 0.01}, [6]float32{0.3, 0.15, -0.01, 0.9, 0.3, 0.01},
		[6]float32{0.3, -0.15, -0.01, 0.45, 0.15, 0.01}, [6]float32{0.75, -0.15, -0.01, 0.9, 0.15, 0.01},
	)
	s := study(t, mesh.Join(body, leaf))
	if err := s.Deal(t.Context(), body, 1); err != nil {
		t.Fatal(err)
	}
	cards, err := s.Cut(t.Context(), body)
	if err != nil || cards == nil || cards.Mesh.Triangles() != CardFaces {
		t.Fatalf("got %+v, %v", cards, err)
	}
	for at, want := range map[mesh.Vec3]bool{{X: 0.6, Y: 0.22}: true, {X: 0.6, Y: -0.22}: true, {X: 0.6}: false, {X: 0.6, Y: 0.45}: false} {
		if shows := cards.Alpha(0, at) >= Cutoff; shows != want {
			t.Errorf("at %v the card shows: %v", at, shows)
		}
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Cut(ended, body); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}
}
