package mesh

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// A Part is a set of primitives that move as one. Where they meet, they stay joined.
type Part struct {
	Primitives []*Mesh
	// Transform takes the part to the space in which errors are compared. Its
	// translation is ignored, and the zero value is the identity.
	Transform Matrix
	// Instances is how many times the part is drawn; 0 counts as 1.
	Instances int
	// Pictured, if it is given, guides the reduction.
	Pictured Pictured
}

func (p *Part) copies() int { return max(1, p.Instances) }

// DecimateOptions say how far to reduce.
type DecimateOptions struct {
	// Triangles is the most to draw, over all parts and instances. It is at least 1.
	Triangles int
	// LockBorders keeps every point of an open edge, so that tiles still meet.
	LockBorders bool
	// ShapeOnly is for primitives without normals that will get a normal map. None
	// are made for them, and their facing counts only enough to keep creases and avoid folds.
	ShapeOnly bool
	// Rough only estimates costs, fits nothing, and may stop at up to three times Triangles.
	// It is for a first step that stays far above the final count.
	Rough bool
	// Thorough takes more and smaller steps, in two or three times as long.
	Thorough bool
	// Progress, if set, hears the share of the work that is done.
	Progress func(done float64)
}

// Decimate collapses edges, cheapest first over all the parts, until they draw at
// most opt.Triangles. The cost is a quadric error in position, normal, colour, UV,
// skin weights and morph offsets (Garland and Heckbert, 1997; Hoppe, 1999), and
// the result is fitted back to the source by least squares.
//
// A closed surface stays closed, but handles and pieces too small to deserve a
// face vanish, so a primitive can come back empty. A Tolerance keeps small pieces
// for as long as the target allows. Only locked points can keep the result over the target.
// Flat-shaded primitives that lose half their faces
// or more get smooth normals, with their sharp edges kept.
//
// The parts should be welded. They are left unchanged, and primitives that lose
// nothing are returned as they are.
func Decimate(ctx context.Context, parts []Part, opt DecimateOptions) ([]Part, error) {
	if opt.Triangles < 1 {
		return nil, fmt.Errorf("decimate to %d triangles: the target must be at least 1", opt.Triangles)
	}
	before := drawnBy(parts)
	if before <= opt.Triangles {
		return parts, nil
	}
	src := newSource(parts, opt.Triangles, opt.Rough || before >= 2*opt.Triangles, opt.ShapeOnly)
	if opt.Rough {
		rest, done := src.shortCut(ctx, parts, opt.Triangles)
		if done || ctx.Err() != nil {
			return rest, ctx.Err()
		}
		if left := drawnBy(rest); left < before {
			parts = rest
			src = newSource(rest, opt.Triangles, true, opt.ShapeOnly)
		}
	}
	original := src.surface(parts)
	contours := src.heedPictures(parts, original)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	src.makeWedges(original)

	r := newReducer(src, original, opt)
	if err := r.collapse(ctx, opt); err != nil {
		return nil, err
	}
	if !opt.Rough {
		newFitting(original, &r.surface, r.finalRemap(), contours).fit(src, opt.Thorough)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	src.anchored = src.anchors(original, &r.surface)
	reduced := src.extract(parts, &r.surface)
	if rest := survivors(parts, reduced); rest != nil && 10*drawnBy(reduced) < 9*opt.Triangles {
		// A part with many instances went last, after the others had been crushed to make room for it.
		opt.Progress = nil
		return Decimate(ctx, rest, opt)
	}
	return reduced, ctx.Err()
}

// collapse brings the surface down to the target.
func (r *reducer) collapse(ctx context.Context, opt DecimateOptions) error {
	before := r.drawn
	thinTo := max(thinAbove*opt.Triangles, thinMinFaces)
	if opt.Thorough {
		thinTo *= 4
	}
	slack := 0
	if opt.Rough {
		thinTo, slack = opt.Triangles, opt.Triangles/4
	}
	if 4*before > 5*thinTo {
		r.thin(ctx, thinTo)
	}
	for r.drawn > opt.Triangles+slack && r.pass() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if opt.Progress != nil {
			// A pass takes time in proportion to the faces left, but late ones remove fewer.
			left := float64(max(0, r.drawn-opt.Triangles)) / float64(before-opt.Triangles)
			opt.Progress(0.9 * (1 - math.Sqrt(left)))
		}
	}
	return ctx.Err()
}

// survivors returns the parts with those that vanished emptied, or nil if none did.
func survivors(parts, reduced []Part) (rest []Part) {
	for i := range parts {
		if drawnBy(reduced[i:i+1]) == 0 && drawnBy(parts[i:i+1]) > 0 {
			if rest == nil {
				rest = slices.Clone(parts)
			}
			rest[i] = reduced[i]
		}
	}
	return rest
}

// drawnBy returns the triangles that parts draw, instances counted.
func drawnBy(parts []Part) int {
	total := 0
	for _, part := range parts {
		for _, m := range part.Primitives {
			total += m.Triangles() * part.copies()
		}
	}
	return total
}
