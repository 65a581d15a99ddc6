package layers_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/internal/geom/layers"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

func weld(m *mesh.Mesh) *mesh.Mesh {
	welded, _ := mesh.Weld(m)
	return welded[0]
}

func ball(radius float64) *mesh.Mesh {
	return shapes.Place(weld(shapes.Icosphere(4)), float32(radius), mesh.Vec3{})
}

func band(radius float64, width float32) *mesh.Mesh {
	return weld(shapes.Where(ball(radius), func(_ int, at mesh.Vec3) bool { return at.Y > -width && at.Y < width }))
}

func painted(m *mesh.Mesh, name string, value ...float32) *mesh.Mesh {
	return shapes.With(m, name, func(mesh.Vec3) []float32 { return value })
}

func reduced(tb testing.TB, source *mesh.Mesh, faces int) layers.Sheet {
	tb.Helper()
	parts, err := mesh.Decimate(tb.Context(), []mesh.Part{{Primitives: []*mesh.Mesh{source}}}, mesh.DecimateOptions{Triangles: faces})
	if err != nil {
		tb.Fatal(err)
	}
	return layers.Sheet{Source: source, Reduced: parts[0].Primitives[0], ToWorld: mesh.Identity()}
}

func restore(tb testing.TB, sheets ...layers.Sheet) int {
	tb.Helper()
	moved, err := layers.Restore(tb.Context(), sheets)
	if err != nil {
		tb.Fatal(err)
	}
	return moved
}

func crossed(sheets ...layers.Sheet) []float64 {
	var sources, results []layers.Surface
	for _, s := range sheets {
		sources = append(sources, layers.Surface{Positions: s.Source.Positions, Indices: s.Source.Indices})
		results = append(results, layers.Surface{Positions: s.Reduced.Positions, Indices: s.Reduced.Indices})
	}
	// They fail only if the context ends.
	order, _ := layers.NewOrder(context.Background(), sources, nil)
	shares, _ := order.Crossed(context.Background(), results)
	return shares
}

// leastGap returns the least by which outer lies further from the origin than inner, over many directions.
func leastGap(inner, outer *mesh.Mesh) float32 {
	radius := func(tree *bvh.Tree, d mesh.Vec3) (float32, bool) {
		hit, ok := tree.Cross(bvh.Line{Origin: d, Direction: d, Behind: 0.5, Ahead: 0.5}, 0)
		return hit.Distance, ok
	}
	under, over := bvh.New(inner.Positions, inner.Indices), bvh.New(outer.Positions, outer.Indices)
	least := float32(1)
	for _, p := range slices.Concat(inner.Positions, outer.Positions, shapes.CubeSphere(30).Positions) {
		low, hitUnder := radius(under, p.Unit())
		high, hitOver := radius(over, p.Unit())
		if hitUnder && hitOver {
			least = min(least, high-low)
		}
	}
	return least
}

func furthest(before, after []mesh.Vec3) (most float32) {
	for v := range before {
		most = max(most, before[v].Sub(after[v]).Len())
	}
	return most
}

func TestBandsStayOverABallAtAnyGap(t *testing.T) {
	for _, gap := range []float64{2e-6, 1e-4, 1e-3, 5e-3} {
		t.Run(fmt.Sprint(gap), func(t *testing.T) {
			sheets := []layers.Sheet{reduced(t, band(1+gap, 0.5), 400), reduced(t, ball(1), 500), reduced(t, band(1+2*gap, 0.2), 250)}
			if before := crossed(sheets...); before[0] < 0.02 || before[1] != 0 {
				t.Errorf("crossed before = %v, want some of the band and none of the ball", before)
			}
			old := sheets[1].Reduced.Positions
			kept := slices.Clone(old)
			restore(t, sheets...)
			if !slices.Equal(old, kept) {
				t.Error("the old positions were written to")
			}
			if least := min(leastGap(sheets[1].Reduced, sheets[0].Reduced), leastGap(sheets[0].Reduced, sheets[2].Reduced)); least < 1e-4 {
				t.Errorf("least gap = %g, want a clearance", least)
			}
			if after := crossed(sheets...); slices.Max(after) > 0 {
				t.Errorf("crossed after = %v", after)
			}
			if most := furthest(old, sheets[1].Reduced.Positions); most > 0.04 {
				t.Errorf("a point moved by %g", most)
			}
		})
	}
}

func TestShellsOfOnePrimitiveKeepTheirOrder(t *testing.T) {
	for name, outer := range map[string]*mesh.Mesh{
		"told by shape":  band(1+4e-6, 0.4),
		"told by colour": ball(1 + 4e-6),
	} {
		t.Run(name, func(t *testing.T) {
			sheet := reduced(t, mesh.Join(painted(outer, mesh.Color, 1, 0, 0), painted(ball(1), mesh.Color, 0, 0, 0)), 900)
			shell := func(red bool) *mesh.Mesh {
				m := sheet.Reduced
				return shapes.Where(m, func(f int, _ mesh.Vec3) bool { return m.Attribute(mesh.Color).At(m.Indices[3*f])[0] > 0.5 == red })
			}
			if before := crossed(sheet)[0]; (before > 0.05) != (name == "told by shape") {
				t.Errorf("crossed before = %g", before)
			}
			restore(t, sheet)
			if least := leastGap(shell(false), shell(true)); least < 1e-4 {
				t.Errorf("least gap = %g, want a clearance", least)
			}
			if after := crossed(sheet)[0]; after > 0 {
				t.Errorf("crossed after = %g", after)
			}
		})
	}
}

func TestACoarseInnerWallMakesWay(t *testing.T) {
	outer := reduced(t, painted(ball(1), mesh.Importance, 1), 2000)
	inner := reduced(t, painted(shapes.Reversed(ball(0.997)), mesh.Importance, 0.03), 200)
	wall := layers.Sheet{Source: mesh.Join(outer.Source, inner.Source), Reduced: mesh.Join(outer.Reduced, inner.Reduced)}
	wall.ToWorld = mesh.Identity()
	if before := crossed(wall)[0]; before < 0.1 {
		t.Errorf("crossed before = %g", before)
	}
	restore(t, wall)
	n := len(outer.Reduced.Positions)
	if most := furthest(outer.Reduced.Positions, wall.Reduced.Positions[:n]); most > 5e-4 {
		t.Errorf("the outer wall moved by %g", most)
	}
	outer.Reduced.Positions, inner.Reduced.Positions = wall.Reduced.Positions[:n], wall.Reduced.Positions[n:]
	if least := leastGap(shapes.Reversed(inner.Reduced), outer.Reduced); least < 1e-4 {
		t.Errorf("least gap = %g, want a clearance", least)
	}
}

func TestAWallMakesWayForADecal(t *testing.T) {
	wall := shapes.Ground(40, func(u, v float64) float64 { return 0.002 * math.Sin(40*u) * math.Sin(33*v) * u * u })
	wall = shapes.Move(wall, func(p mesh.Vec3) mesh.Vec3 {
		return mesh.Vec3{X: p.X, Y: min(0, p.Y-0.3*(p.X-0.5)*(p.X-0.5)+0.02), Z: p.Z}
	})
	decal := shapes.Place(shapes.Ground(1, func(_, _ float64) float64 { return 0 }), 0.6, shapes.V(0.2, 1e-5, -0.2))
	sheets := []layers.Sheet{reduced(t, wall, 16), {Source: decal, Reduced: decal, ToWorld: mesh.Identity()}}
	before := slices.Clone(decal.Positions)
	if crossed(sheets...)[1] == 0 {
		t.Fatal("the wall does not show through")
	}
	restore(t, sheets...)
	if after := crossed(sheets...)[1]; after > 0 || !slices.Equal(decal.Positions, before) {
		t.Errorf("crossed after = %g, and the decal went from %v to %v", after, before, decal.Positions)
	}
}

func TestTransformsDoNotMatter(t *testing.T) {
	// The band is stored mirrored, at half its size, and both are far from the origin.
	stored := shapes.Reversed(shapes.Move(band(1.0001, 0.4), (&mesh.Matrix{0: -0.5, 5: 0.5, 10: 0.5, 15: 1}).Point))
	under, over := reduced(t, ball(1), 500), reduced(t, stored, 300)
	under.ToWorld[12] = 4e6
	over.ToWorld = mesh.Matrix{0: -2, 5: 2, 10: 2, 12: 4e6, 15: 1}
	restore(t, under, over)
	placed := shapes.Reversed(shapes.Move(over.Reduced, (&mesh.Matrix{0: -2, 5: 2, 10: 2, 15: 1}).Point))
	if least := leastGap(under.Reduced, placed); least < 1e-4 {
		t.Errorf("least gap = %g, want a clearance", least)
	}
}

func TestPinnedPointsStayAndNothingCracks(t *testing.T) {
	half := func(sign float32) *mesh.Mesh {
		return weld(shapes.Where(shapes.CubeSphere(20), func(_ int, at mesh.Vec3) bool { return at.X*sign > 0 }))
	}
	halves := []*mesh.Mesh{half(1), half(-1)}
	parts, err := mesh.Decimate(t.Context(), []mesh.Part{{Primitives: halves}}, mesh.DecimateOptions{Triangles: 500})
	if err != nil {
		t.Fatal(err)
	}
	left := shapes.With(parts[0].Primitives[0], mesh.Tolerance, func(p mesh.Vec3) []float32 { return []float32{max(0, p.Y)} })
	right := parts[0].Primitives[1]
	before := left.Positions
	cover := reduced(t, ball(1.003), 300)
	restore(t, cover, layers.Sheet{Source: halves[0], Reduced: left, ToWorld: mesh.Identity()},
		layers.Sheet{Source: halves[1], Reduced: right, ToWorld: mesh.Identity()})
	for v, p := range before {
		if p.Y <= 0 && left.Positions[v] != p {
			t.Fatalf("vertex %d has no tolerance, and moved", v)
		}
	}
	if open := len(shapes.OpenEdges(left, right)); open > 0 || furthest(before, left.Positions) == 0 {
		t.Errorf("open edges = %d, after moves of up to %g", open, furthest(before, left.Positions))
	}
	if least := leastGap(mesh.Join(shapes.Bare(left), shapes.Bare(right)), cover.Reduced); least < 1e-4 {
		t.Errorf("least gap = %g, want a clearance", least)
	}
}

func TestWhatHasNoOrderToRestoreIsLeftAlone(t *testing.T) {
	for name, other := range map[string]*mesh.Mesh{
		"a wide gap":            band(1.05, 0.4),
		"a knob stuck in":       shapes.Place(ball(1), 0.3, shapes.V(1.05, 0, 0)),
		"a shallow crossing":    shapes.Place(ball(1), 1, shapes.V(0.3, 0.1, 0)),
		"a coincident band":     band(1, 0.4),
		"a ball that is inside": ball(0.5),
	} {
		sheets := []layers.Sheet{reduced(t, ball(1), 600), reduced(t, other, 400)}
		if moved := restore(t, sheets...); moved > 0 {
			t.Errorf("%s: %d points moved", name, moved)
		}
		if shares := crossed(sheets...); slices.Max(shares) > 0.01 {
			t.Errorf("%s: crossed = %v", name, shares)
		}
	}
}

func TestEmptyInputsAndCancellation(t *testing.T) {
	whole := reduced(t, ball(1), 100)
	gone := layers.Sheet{Source: band(1.001, 0.3), Reduced: &mesh.Mesh{}, ToWorld: mesh.Identity()}
	if moved := restore(t) + restore(t, whole, gone) + restore(t, layers.Sheet{Source: whole.Source, Reduced: whole.Reduced}); moved > 0 {
		t.Errorf("%d points moved", moved)
	}
	if shares := slices.Concat(crossed(), crossed(whole, gone), crossed(gone)); slices.Max(shares) > 0 {
		t.Errorf("crossed = %v", shares)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := layers.Restore(ctx, []layers.Sheet{whole}); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}

// copies returns sheets that Restore can change while the originals stay.
func copies(sheets []layers.Sheet) []layers.Sheet {
	sheets = slices.Clone(sheets)
	for i := range sheets {
		sheets[i].Reduced = new(*sheets[i].Reduced)
	}
	return sheets
}

func TestThreadsDoNotMatter(t *testing.T) {
	sheets := []layers.Sheet{reduced(t, ball(1), 2000), reduced(t, band(1.0002, 0.6), 1500)}
	one, many := copies(sheets), copies(sheets)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	restore(t, one...)
	runtime.GOMAXPROCS(7)
	restore(t, many...)
	if !reflect.DeepEqual(one, many) {
		t.Error("the results differ")
	}
}

func BenchmarkRestore(b *testing.B) {
	dense := func(radius float32) *mesh.Mesh { return shapes.Place(weld(shapes.CubeSphere(64)), radius, mesh.Vec3{}) }
	stack := func(n int) (sheets []layers.Sheet) {
		for i := range n {
			sheet := shapes.Ground(8, func(u, v float64) float64 { return 0.1*math.Sin(3*u+2*v) + 1e-5*float64(i) })
			sheets = append(sheets, reduced(b, sheet, 20+i%7))
		}
		return sheets
	}
	belt := weld(shapes.Where(dense(1.001), func(_ int, at mesh.Vec3) bool { return at.Y*at.Y < 0.1 }))
	for _, c := range []struct {
		name   string
		sheets []layers.Sheet
	}{
		{"no layers", []layers.Sheet{reduced(b, dense(1), 6000)}},
		{"band", []layers.Sheet{reduced(b, dense(1), 4400), reduced(b, belt, 1600)}},
		{"double wall", []layers.Sheet{reduced(b, dense(1), 5400), reduced(b, shapes.Reversed(dense(0.998)), 600)}},
		{"stack of 50", stack(50)},
		{"stack of 200", stack(200)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				restore(b, copies(c.sheets)...)
			}
		})
	}
}
