package voxelize

import (
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/voxkiln/voxkiln/mesh"
)

func sub(a, b point) point   { return point{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }
func dot(a, b point) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }
func cross(a, b point) point {
	return point{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

// overlaps looks for an axis that separates a triangle from an open cube.
func overlaps(tri [3]point, centre point, half float64) bool {
	a, b, c := sub(tri[0], centre), sub(tri[1], centre), sub(tri[2], centre)
	apart := func(axis point) bool {
		reach := half * (math.Abs(axis[0]) + math.Abs(axis[1]) + math.Abs(axis[2]))
		p, q, r := dot(axis, a), dot(axis, b), dot(axis, c)
		return reach > 0 && (min(p, q, r) >= reach || max(p, q, r) <= -reach)
	}
	for _, unit := range [3]point{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}} {
		if apart(unit) || apart(cross(unit, sub(b, a))) || apart(cross(unit, sub(c, b))) || apart(cross(unit, sub(a, c))) {
			return false
		}
	}
	return !apart(cross(sub(b, a), sub(c, a)))
}

// inCells returns the triangles of m in the cells of g, but for those thinner than least.
func inCells(g *Grid, m Mesh, least float64) (out [][3]point) {
	for i := 0; i < len(m.Indices); i += 3 {
		var tri [3]point
		for k, v := range m.Indices[i : i+3] {
			p := m.Positions[v]
			for axis, x := range [3]float32{p.X, p.Y, p.Z} {
				tri[k][axis] = (float64(x) - g.Origin[axis]) / g.CellSize
			}
		}
		ab, ac := sub(tri[1], tri[0]), sub(tri[2], tri[0])
		if n := cross(ab, ac); dot(n, n) > least*least*(dot(ab, ab)+dot(ac, ac)) {
			out = append(out, tri)
		}
	}
	return out
}

func anyOverlaps(tris [][3]point, c Cell, half float64) bool {
	for _, tri := range tris {
		if overlaps(tri, point{float64(c.X) + 0.5, float64(c.Y) + 0.5, float64(c.Z) + 0.5}, half) {
			return true
		}
	}
	return false
}

func eachCell(g *Grid, do func(Cell)) {
	for z := range g.Size()[2] {
		for y := range g.Size()[1] {
			for x := range g.Size()[0] {
				do(Cell{x, y, z})
			}
		}
	}
}

func TestSurfaceMatchesABruteForceTriangleBoxTest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m Mesh
		draw := func() mesh.Vec3 {
			x := rapid.SliceOfN(rapid.IntRange(-1000, 1000), 3, 3).Draw(t, "point")
			return vec(float32(x[0]), float32(x[1]), float32(x[2]))
		}
		for range rapid.IntRange(1, 5).Draw(t, "triangles") {
			centre := draw()
			scale := rapid.SampledFrom([]float32{0.02, 0.3, 3}).Draw(t, "scale")
			for range 3 {
				m.Indices = append(m.Indices, uint32(len(m.Positions)))
				m.Positions = append(m.Positions, centre.Add(draw().Scale(scale)))
			}
		}
		resolution := rapid.SampledFrom([]int{1, 3, 8, 21, 40}).Draw(t, "resolution")
		g, err := Surface(t.Context(), []Mesh{m}, Options{Resolution: resolution, MaxVoxels: plenty})
		if errors.Is(err, ErrEmpty) {
			t.Skip("no triangle has an area")
		} else if err != nil {
			t.Fatal(err)
		}
		// Snapping may decide a cell that is met only within a hair of its boundary.
		all, sound := inCells(g, m, 0), inCells(g, m, 8*snap)
		eachCell(g, func(c Cell) {
			if marked := g.At(c) != 0; marked && !anyOverlaps(all, c, 0.5+2*snap) || !marked && anyOverlaps(sound, c, 0.5-2*snap) {
				t.Fatalf("%v: marked is %v", c, marked)
			}
		})
	})
}

// Corners on whole and half cells make ties everywhere, and keep the brute force exact.
func TestTiesFollowTheHalfOpenRule(t *testing.T) {
	const n = 6
	rapid.Check(t, func(t *rapid.T) {
		// The first triangle has no area, and only spans the grid.
		m := Mesh{Positions: []mesh.Vec3{{}, vec(n, n, n)}, Indices: []uint32{0, 0, 1, 2, 3, 4}}
		for range 3 {
			x := rapid.SliceOfN(rapid.IntRange(0, 2*n), 3, 3).Draw(t, "halves")
			m.Positions = append(m.Positions, vec(float32(x[0]), float32(x[1]), float32(x[2])).Scale(0.5))
		}
		g, err := Surface(t.Context(), []Mesh{m}, Options{Resolution: n, MaxVoxels: plenty})
		if err != nil {
			g = NewGrid([3]int{n, n, n})
		}
		tris := inCells(g, m, 0)
		for i := range tris {
			tri := &tris[i]
			for axis, x := range tri[0] {
				if x == tri[1][axis] && x == tri[2][axis] {
					middle := min(math.Floor(x), n-1) + 0.5
					tri[0][axis], tri[1][axis], tri[2][axis] = middle, middle, middle
				}
			}
		}
		eachCell(g, func(c Cell) {
			if marked := g.At(c) != 0; marked != anyOverlaps(tris, c, 0.5) {
				t.Fatalf("%v: marked is %v (error %v)", c, marked, err)
			}
		})
	})
}

func TestADenseMeshGivesTheVoxelsOfACoarseOne(t *testing.T) {
	const n = 200
	at := func(i, j int) mesh.Vec3 {
		s, t := float32(i)/n, float32(j)/n
		return vec(s+0.31*t, 0.83*t, 0.57*s+0.23*t)
	}
	sheet := func(step int) (m Mesh) {
		for i := 0; i < n; i += step {
			for j := 0; j < n; j += step {
				v := uint32(len(m.Positions))
				m.Positions = append(m.Positions, at(i, j), at(i+step, j), at(i+step, j+step), at(i, j+step))
				m.Indices = append(m.Indices, v, v+1, v+2, v, v+2, v+3)
			}
		}
		return paint(m, func(p mesh.Vec3) (r, g, b float32, visible bool) { return 0.3 + p.X/2, 0.5, 0.5, true })
	}
	dense, coarse := surface(t, 20, sheet(1)), surface(t, 20, sheet(n))
	eachCell(coarse, func(c Cell) {
		got, want := dense.At(c), coarse.At(c)
		if (got == 0) != (want == 0) {
			t.Errorf("%v: index %d, against %d when coarse", c, got, want)
		} else if got != 0 && math.Abs(float64(dense.Palette[got-1].R)-float64(coarse.Palette[want-1].R)) > 2 {
			t.Errorf("%v: %v, against %v when coarse", c, dense.Palette[got-1], coarse.Palette[want-1])
		}
	})
}
