package collide

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/geom/hull"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// coverGap is how far from every shape a point of the surface may be, in diagonals, and still count as covered.
const coverGap = 0.01

// measure compares shapes, in the model's units, with the source.
func (m *model) measure(ctx context.Context, shapes []shape) *voxkilnv1.Collision {
	c := &voxkilnv1.Collision{Authored: m.authored != nil}
	counts := map[string]*uint32{recipe.CollisionHull: &c.Hulls, recipe.CollisionBox: &c.Boxes, recipe.CollisionMesh: &c.Meshes}
	var convex []*hull.Hull
	var surfaces, sources []*mesh.Mesh
	var volume float64
	for _, s := range shapes {
		*counts[s.kind]++
		surfaces = append(surfaces, s.geometry)
		if s.kind != recipe.CollisionMesh {
			convex = append(convex, s.hull())
			volume += s.hull().Volume
			c.MostVertices = max(c.MostVertices, uint32(len(s.geometry.Positions)))
		}
	}
	depths := make([]float32, len(shapes))
	parallel.Each(len(shapes), func(i int) {
		switch s := shapes[i]; {
		case ctx.Err() != nil:
		case s.kind == recipe.CollisionMesh:
			depths[i] = s.body.exact.Stray(s.geometry)
		default:
			depths[i] = s.body.exact.Concavity(s.hull())
		}
		depths[i] += float32(shapes[i].body.blur)
	})
	for _, b := range m.bodies {
		sources = append(sources, b.exact.Surface)
	}
	uncovered := 0
	eachBeyond(mesh.Join(sources...), mesh.Join(surfaces...), coverGap, func(p mesh.Vec3) {
		holds := func(h *hull.Hull) bool { return h.Holds(p) }
		if ctx.Err() == nil && !slices.ContainsFunc(convex, holds) {
			uncovered++
		}
	})
	const stepsPerDiagonal = 1e5 // Anything finer is rounding.
	depth, diagonal := math.Round(float64(slices.Max(depths))*stepsPerDiagonal)/stepsPerDiagonal, float64(m.diagonal)
	c.Concavity = rounded(depth)
	c.ConcavityMetres = rounded(depth * diagonal)
	c.CoveredPercent = rounded(100 - 100*float64(uncovered)/surfaceSamples)
	c.CubicMetres = rounded(volume * diagonal * diagonal * diagonal)
	return c
}

func (s shape) hull() *hull.Hull { return hull.Measured(s.geometry.Positions, s.geometry.Indices) }

// rounded keeps the digits that samples can tell.
func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64) // It was just written.
	return x
}

// judge refuses generated shapes that miss much of the surface, and reports those that fall short of the recipe.
func (m *model) judge(c *voxkilnv1.Collision, findings *fault.Findings) error {
	const wellCovered, leastCovered = 99.0, 80.0
	// The search measures at fewer points, on a coarser surface.
	const searchError = 0.004
	if c.Authored {
		return nil
	}
	mode, count := m.settings.GetCollision(), int(c.Hulls+c.Boxes+c.Meshes)
	remedy := "raise --concavity, or give --collision mesh"
	if mode == recipe.CollisionMesh {
		remedy = "raise --faces"
	} else if count >= mostShapes(m.settings)*9/10 {
		remedy = moreShapes(m.settings)
	}
	aims := mode == recipe.CollisionMesh || mode == recipe.CollisionHulls
	if asked := m.settings.GetConcavity(); aims && c.Concavity > asked+min(asked/2, searchError) {
		findings.Add(fault.ConcavityMissed, "with %s the concavity is %.2g (%.3g m), over the %g that was asked for: %s",
			figures.Several(count, "collision shape"), c.Concavity, c.ConcavityMetres, asked, remedy)
	}
	if c.CoveredPercent >= wellCovered || mode == recipe.CollisionMesh && m.concavity() > coverGap {
		return nil
	}
	if c.CoveredPercent >= leastCovered {
		findings.Add(fault.SurfaceUncovered, "the collision shapes cover only %.1f%% of the surface: %s", c.CoveredPercent, moreFaces)
		return nil
	}
	f := fault.New(voxkilnv1.ReasonQualityTooLow, moreFaces,
		"the collision shapes cover %.1f%% of the surface, under the least of %g%%", c.CoveredPercent, leastCovered)
	f.Figure, f.Limit = &c.CoveredPercent, new(leastCovered)
	return fault.WithFixes(f, budget.MoreFaces(m.settings))
}

const moreFaces = "raise --faces, or give another --collision"
