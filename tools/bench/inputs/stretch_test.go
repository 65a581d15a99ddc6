package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAStretchedModelKeepsItsSize(t *testing.T) {
	from, to := filepath.Join(t.TempDir(), "from.glb"), filepath.Join(t.TempDir(), "to.glb")
	for _, args := range [][]string{{"raw", "2000", from}, {"stretch", from, "42", to}} {
		if err := run(args); err != nil {
			t.Fatal(err)
		}
	}
	before, _ := read(from)
	after, err := read(to)
	if err != nil {
		t.Fatal(err)
	}
	moved := after.Meshes()[0].Primitives[0].Geometry.Positions
	for i, p := range before.Meshes()[0].Primitives[0].Geometry.Positions {
		p.X, p.Y = 1.01*p.X, 1.02*p.Y
		if p.Sub(moved[i]).Len() > 1e-6 {
			t.Fatalf("vertex %d is at %v, want %v", i, moved[i], p)
		}
	}
	a, _ := os.Stat(from)
	b, _ := os.Stat(to)
	if grown := b.Size() - a.Size(); max(grown, -grown) > 64 {
		t.Errorf("%d bytes became %d", a.Size(), b.Size())
	}
}
