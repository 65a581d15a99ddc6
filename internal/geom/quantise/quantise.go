// Package quantise rounds positions to as few bits as their smallest features allow, so that they compress well.
package quantise

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// meshBits span a mesh's longest side, and offsetBits a morph target's longest offset.
	meshBits, offsetBits = 14, 10
	// A face is at least this many steps across, and a gap between two surfaces that many.
	faceSteps, gapSteps = 16, 4
	// exact is the exponent of a step that is finer than any float32.
	exact = -200
)

// A grid holds the step of each position, as an exponent of two. It goes by value and not by
// vertex, so that primitives which meet still do, and equal meshes stay equal.
type grid map[mesh.Vec3]int

func (g grid) limit(p mesh.Vec3, exponent int) {
	if old, found := g[p]; !found || exponent < old {
		g[p] = exponent
	}
}

// exponentBelow returns that of the largest power of two that is at most a positive length.
func exponentBelow(length float64) int {
	_, exponent := math.Frexp(length)
	return exponent - 1
}

func magnitude(v mesh.Vec3) float32 { return max(v.X, -v.X, v.Y, -v.Y, v.Z, -v.Z) }

// noise returns the length that is lost in the rounding of a float32 position.
func noise(p mesh.Vec3) float32 { return magnitude(p) / (1 << 22) }

// meshExponent returns the coarsest step of a mesh.
func meshExponent(m *scene.Mesh) int {
	box := mesh.EmptyBox()
	for _, p := range m.Primitives {
		box = box.Union(mesh.Bounds(p.Geometry.Positions))
	}
	if size := magnitude(box.Size()); size > 0 && size <= math.MaxFloat32 {
		return exponentBelow(float64(size)) + 1 - meshBits
	}
	return exact
}

// Positions returns a copy of a scene whose positions and morph offsets are whole multiples of
// powers of two. The step is 14 bits of the mesh's size, or finer at a thin face, at rest or in
// any one morph target, and at a narrow gap in the resting default scene. Locked primitives stay exact. No node changes.
func Positions(source *scene.Scene) *scene.Scene {
	s := source.Clone()
	g := grid{}
	coarsest := map[*scene.Mesh]int{}
	for _, m := range s.Meshes() {
		coarsest[m] = meshExponent(m)
		for _, p := range m.Primitives {
			exponent := coarsest[m]
			if p.Locked {
				exponent = exact
			}
			for _, at := range p.Geometry.Positions {
				g.limit(at, exponent)
			}
			g.resolveFaces(p, coarsest[m])
		}
	}
	g.resolveGaps(s.Instances(), coarsest)
	for _, m := range s.Meshes() {
		g.round(m)
	}
	return s
}

func rounded(x float32, exponent int) float32 {
	return float32(math.Ldexp(math.Round(math.Ldexp(float64(x), -exponent)), exponent))
}

func (g grid) round(m *scene.Mesh) {
	longest := map[int]float32{}
	for _, p := range m.Primitives {
		for _, a := range offsets(p.Geometry) {
			for _, x := range a.Values {
				longest[a.Target] = max(longest[a.Target], x, -x)
			}
		}
	}
	for _, p := range m.Primitives {
		positions := slices.Clone(p.Geometry.Positions)
		exponents := make([]int, len(positions))
		for v, at := range positions {
			e := g[at]
			exponents[v] = e
			positions[v] = mesh.Vec3{X: rounded(at.X, e), Y: rounded(at.Y, e), Z: rounded(at.Z, e)}
		}
		p.Geometry.Positions = positions
		for _, a := range offsets(p.Geometry) {
			own := exponentBelow(float64(longest[a.Target])) + 1 - offsetBits
			a.Values = slices.Clone(a.Values)
			for i, x := range a.Values {
				a.Values[i] = rounded(x, min(own, exponents[i/3]))
			}
		}
	}
}

// offsets returns the attributes by which morph targets move vertices.
func offsets(g *mesh.Mesh) (all []*mesh.Attribute) {
	for i := range g.Attributes {
		if g.Attributes[i].Name == mesh.Position {
			all = append(all, &g.Attributes[i])
		}
	}
	return all
}
