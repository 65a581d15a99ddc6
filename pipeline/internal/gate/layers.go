package gate

import (
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/internal/geom/layers"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
)

// surveyLayers notes which of the parts that are shown lie close over which.
func (s *survey) surveyLayers(ctx context.Context) (err error) {
	var surfaces []layers.Surface
	for _, in := range s.nodes {
		for _, p := range s.parts[in.Mesh] {
			if in.Node == p.first && !p.primitives[0].Unshown {
				s.layered = append(s.layered, p)
				surfaces = append(surfaces, p.surfaceIn([]scene.Instance{in}))
			}
		}
	}
	s.order, err = layers.NewOrder(ctx, surfaces, s.whole.Tree())
	if err != nil {
		return err
	}
	return s.order.Keep(ctx, s.wouldShow)
}

// wouldShow reports whether a point is in the open, and has another colour than the layer at a depth under it.
func (s *survey) wouldShow(at, normal mesh.Vec3, depth float32) bool {
	const leastDifference = 20 // levels of 255
	var colours [2]mesh.Vec3
	for i, place := range [2]mesh.Vec3{at, at.Sub(normal.Scale(depth))} {
		reach := float32(s.diagonal) / 100
		hit, found := s.whole.Forest().Cross(bvh.Line{Origin: place, Direction: normal, Behind: reach, Ahead: reach})
		if !found {
			return false
		}
		var look shade.Look
		s.whole.Look(hit.Face, hit.U, hit.V, &look)
		colours[i] = levelsOf(look.Base)
	}
	return colourDifference(colours[0], colours[1]) > leastDifference && !s.encloses(at, normal)
}

// surfaceIn returns what some instances draw with a part's material, in place.
func (p *part) surfaceIn(instances []scene.Instance) (s layers.Surface) {
	for _, in := range instances {
		primitives, _ := in.Mesh.Surfaces()
		for _, own := range primitives {
			if parts.MaterialName(own) != p.material {
				continue
			}
			positions, indices := in.Positions(own), own.Geometry.Indices
			if s.Indices == nil && !in.Mirrored() { // Clipped, they are copied only if more follows.
				s = layers.Surface{Positions: slices.Clip(positions), Indices: slices.Clip(indices)}
				continue
			}
			first := len(s.Indices)
			for _, v := range indices {
				s.Indices = append(s.Indices, v+uint32(len(s.Positions)))
			}
			if in.Mirrored() {
				slices.Reverse(s.Indices[first:])
			}
			s.Positions = append(s.Positions, positions...)
		}
	}
	return s
}

// judgeLayers finds the part that has sunk furthest over its limit. One whose node has no counterpart cannot be told from its neighbours.
func (t *trial) judgeLayers(ctx context.Context, m *matcher) error {
	// A part may have sunk over modelPercent of the whole model's area, and more the coarser the model is,
	// as pieces that pass through each other always do a little. That is at most mostPercent of its own.
	const modelPercent, perGap, mostPercent = 0.1, 3, 25
	results := make([]layers.Surface, len(t.layered))
	var area float64
	for i, p := range t.layered {
		area += p.area
		if drawn, paired := m.find(p.first); paired {
			results[i] = p.surfaceIn(drawn)
		}
	}
	shares, err := t.order.Crossed(ctx, results)
	if err != nil {
		return err
	}
	v := t.verdict
	for i, share := range shares {
		p := t.layered[i]
		percent := math.Round(1e6*share) / 1e4
		limit := math.Round(100*min((modelPercent+perGap*v.MeanGapPercent)*area/p.area, mostPercent)) / 100
		name := parts.Name(p.first.Name, p.material)
		if percent/limit > v.CrossedPercent/v.limits.crossed && p.breadth >= t.smallest && t.holds(percent <= limit, name) {
			v.CrossedPercent, v.limits.crossed = percent, limit
			v.blamed[checkCrossed] = name
		}
	}
	return nil
}
