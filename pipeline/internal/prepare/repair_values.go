package prepare

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// countAll sums what count returns for runs of [0, n), on all cores.
func countAll(n int, count func(lo, hi int) int) int {
	var total atomic.Int64
	parallel.Ranges(n, 1<<16, func(lo, hi int) { total.Add(int64(count(lo, hi))) })
	return int(total.Load())
}

// farthest bounds a number so that the product of two stays finite. NaN fails every comparison.
const farthest = 1e18

func sound(x float32) bool { return x > -farthest && x < farthest }

// repairValues makes every number of a primitive finite and within its range.
func (r *repairer) repairValues(m *scene.Mesh, p *scene.Primitive) {
	g, owner := p.Geometry, fault.Called("mesh", m.Name)
	if lost := dropLostVertices(p); lost > 0 {
		r.findings.Add(fault.ValuesRepaired, "%s has %s vertices whose position is not a usable number; their faces were removed",
			owner, figures.Count(lost))
	}
	for i := range g.Attributes {
		a := &g.Attributes[i]
		low, high := float32(-farthest), float32(farthest)
		if a.Target == 0 && a.Name == mesh.Color { // The other sets are a game's own data.
			low, high = 0, 1
		} else if strings.HasPrefix(a.Name, "WEIGHTS_") { // Those over 1 keep their proportions until they are rescaled.
			low = 0
		}
		wrong := clamp(a.Values, low, high)
		if a.Target == 0 && (a.Name == mesh.Normal || a.Name == mesh.Tangent) {
			wrong = max(wrong, normalise(p, a))
		}
		if wrong > 0 {
			r.findings.Add(fault.ValuesRepaired, "%s has %s values of %s that glTF does not allow; they were corrected",
				owner, figures.Count(wrong), a.Name)
		}
	}
}

func dropLostVertices(p *scene.Primitive) int {
	g := p.Geometry
	lost := func(v uint32) bool { at := g.Positions[v]; return !sound(at.X) || !sound(at.Y) || !sound(at.Z) }
	count := countAll(len(g.Positions), func(lo, hi int) (n int) {
		if surelyWithin(mesh.Floats(g.Positions[lo:hi]), -farthest, farthest) {
			return 0
		}
		for v := lo; v < hi; v++ {
			if lost(uint32(v)) {
				n++
			}
		}
		return n
	})
	if count == 0 {
		return 0
	}
	kept := g.Indices[:0]
	for corners := range slices.Chunk(g.Indices, p.Topology.Corners()) {
		if !slices.ContainsFunc(corners, lost) {
			kept = append(kept, corners...)
		}
	}
	g.Indices = kept
	for v := range g.Positions {
		if lost(uint32(v)) {
			g.Positions[v] = mesh.Vec3{}
			if len(kept) > 0 { // This leaves the bounds as they are.
				g.Positions[v] = g.Positions[kept[0]]
			}
		}
	}
	return count
}

// surelyWithin is a quick test that nearly all sound values pass. Either low is 0, or it is -high and the ends do not count.
func surelyWithin(values []float32, low, high float32) bool {
	// Positive floats sort as their bits do, so adding room carries into the sign of any that is too high. A word holds two.
	const both, signs = 1<<32 | 1, 1<<63 | 1<<31
	kept, room := ^uint64(0), uint64(1<<31-1-math.Float32bits(high))*both
	if low < 0 {
		kept, room = kept&^signs, room+both
	}
	pair := func(a, b float32) uint64 {
		word := (uint64(math.Float32bits(a)) | uint64(math.Float32bits(b))<<32) & kept
		return word | (word + room)
	}
	var all uint64
	for ; len(values) >= 8; values = values[8:] {
		all |= pair(values[0], values[1]) | pair(values[2], values[3]) | pair(values[4], values[5]) | pair(values[6], values[7])
	}
	for _, x := range values {
		all |= pair(x, x)
	}
	return all&signs == 0
}

// clamp holds values to a range, zeroes those that are not numbers, and counts both.
func clamp(values []float32, low, high float32) int {
	return countAll(len(values), func(lo, hi int) (n int) {
		if surelyWithin(values[lo:hi], low, high) {
			return 0
		}
		for i, x := range values[lo:hi] {
			if x >= low && x <= high {
				continue
			}
			n, values[lo+i] = n+1, 0
			if sound(x) {
				values[lo+i] = min(max(x, low), high)
			}
		}
		return n
	})
}

// normalise gives normals or tangents length 1. Those with no direction take
// one from a face. It counts the ones that were off by more than quantisation explains.
func normalise(p *scene.Primitive, a *mesh.Attribute) int {
	var blank atomic.Bool
	set := func(v uint32, to mesh.Vec3) { copy(a.At(v), []float32{to.X, to.Y, to.Z}) }
	wrong := countAll(len(p.Geometry.Positions), func(lo, hi int) (n int) {
		values, width := a.Values, a.Width
		for v := uint32(lo); v < uint32(hi); v++ {
			at := (*[3]float32)(values[int(v)*width:])
			d := mesh.Vec3{X: at[0], Y: at[1], Z: at[2]}
			if off := math.Abs(float64(d.Dot(d)) - 1); off > 1e-4 {
				set(v, d.Unit())
				if d.Unit() == (mesh.Vec3{}) {
					blank.Store(true)
				}
				if off > 0.05 {
					n++
				}
			}
			if width == 4 {
				a.At(v)[3] = float32(math.Copysign(1, float64(a.At(v)[3])))
			}
		}
		return n
	})
	if blank.Load() {
		fillBlanks(p, a)
	}
	return wrong
}
