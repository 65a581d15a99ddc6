package render

import (
	"context"
	"slices"
	"sync"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/base/srgb"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// A contrast is the mean squared difference of two colours, in sRGB levels. These stand for what base colours do not tell.
const (
	// groundContrast is that with whatever lies behind the model.
	groundContrast = 100 * 100
	// Where one surface hides another, their lighting adds a colour's square over shadingDivisor.
	shadingDivisor = 20
)

// leastGap is the step in depth, in pixels, from which one surface hides another.
const leastGap = 3

// An Outline is a pixel beyond which its surface ends, in some picture.
type Outline struct {
	Face uint32
	At   mesh.Vec3
	// Sight is the direction of the view, and Out that of the pixel beyond.
	Sight, Out mesh.Vec3
	Contrast   float32
}

// Edges are where a model's pictures would change most, if its surface moved.
type Edges struct {
	Outlines []Outline
	// Contrasts sums, for each face, those with the pixels beside its own, whether it ends there or only changes colour.
	Contrasts []float32
}

// Views are some pairs of opposite pictures, of which every Stride-th row and column is read.
type Views struct{ Pairs, Side, Stride int }

// MostOutlines bounds those that are kept, which for a thicket would be one at every pixel.
func (v Views) MostOutlines() int {
	const perLine = 4
	return v.Pairs * perLine * 4 * v.Side / max(v.Stride, 1)
}

// FindEdges looks at a model from shade.NewModel. Surfaces that can be seen through have no edges.
func FindEdges(ctx context.Context, m *shade.Model, views Views) (*Edges, error) {
	pairs, side, stride := views.Pairs, views.Side, views.Stride
	sphere := Around(m)
	directions := Directions(2 * pairs)
	colours := faceColours(m)
	outlines := make([][]Outline, pairs)
	var (
		lock    sync.Mutex
		finders []*edgeFinder
	)
	parallel.With(pairs, func() *edgeFinder {
		f := &edgeFinder{Frame: NewFrame(side), colours: colours, sums: make([]uint64, len(colours))}
		f.backs = newLayer(side, -1)
		lock.Lock()
		defer lock.Unlock()
		finders = append(finders, f)
		return f
	}, func(f *edgeFinder, pair int) {
		if ctx.Err() != nil {
			return
		}
		f.drawBothWays(m, sphere.From(directions[pair]))
		f.outlines = f.outlines[:0]
		for _, l := range [2]*layer{&f.nearest, &f.backs} {
			for line := pair % stride; line < side; line += stride {
				f.follow(l, line*side, 1, f.camera.Right)
				f.follow(l, line, side, f.camera.Up.Scale(-1))
			}
		}
		outlines[pair] = atMost(f.outlines, views.MostOutlines()/pairs)
	})
	edges := &Edges{Outlines: slices.Concat(outlines...), Contrasts: make([]float32, len(colours))}
	for face := range colours {
		var sum uint64 // Whole numbers add up the same in any order.
		for _, f := range finders {
			sum += f.sums[face]
		}
		edges.Contrasts[face] = float32(sum)
	}
	return edges, ctx.Err()
}

// atMost returns a copy of some outlines, or of an even choice of them that stands for all.
func atMost(outlines []Outline, most int) []Outline {
	kept := make([]Outline, min(len(outlines), most))
	for i := range kept {
		kept[i] = outlines[i*len(outlines)/len(kept)]
		kept[i].Contrast *= float32(len(outlines)) / float32(len(kept))
	}
	return kept
}

// A faceColour is the base colour in the middle of a face, in sRGB.
type faceColour [3]uint8

func faceColours(m *shade.Model) []faceColour {
	colours := make([]faceColour, m.Faces())
	parallel.Ranges(len(colours), 1<<13, func(lo, hi int) {
		looks := &shade.Looks{}
		for first := lo; first < hi; first += shade.MostLooks {
			n := min(shade.MostLooks, hi-first)
			for i := range n {
				looks.Faces[i], looks.U[i], looks.V[i] = uint32(first+i), 1./3, 1./3
			}
			m.Looks(looks, n)
			for i := range n {
				colours[first+i] = faceColour{srgb.Encode(looks.Base[0][i]), srgb.Encode(looks.Base[1][i]), srgb.Encode(looks.Base[2][i])}
			}
		}
	})
	return colours
}

func (a faceColour) contrast(b faceColour) uint32 {
	red, green, blue := int32(a[0])-int32(b[0]), int32(a[1])-int32(b[1]), int32(a[2])-int32(b[2])
	return uint32(red*red+green*green+blue*blue) / 3
}

// An edgeFinder is one thread's frame, whose backs are the view from behind, and what it has found.
type edgeFinder struct {
	*Frame
	colours  []faceColour
	sums     []uint64
	outlines []Outline
}

// follow goes along one line of pixels.
func (f *edgeFinder) follow(l *layer, first, step int, forward mesh.Vec3) {
	for a, last := first, first+(f.Side-1)*step; a < last; a += step {
		b := a + step
		this, next := l.faces[a], l.faces[b]
		if this == next {
			continue
		}
		switch gap := l.depths[b] - l.depths[a]; {
		case gap > leastGap:
			f.addOutline(l, a, next, forward)
		case gap < -leastGap:
			f.addOutline(l, b, this, forward.Scale(-1))
		default:
			contrast := uint64(f.colours[this].contrast(f.colours[next]))
			f.sums[this] += contrast
			f.sums[next] += contrast
		}
	}
}

func (f *edgeFinder) addOutline(l *layer, pixel int, beyond uint32, out mesh.Vec3) {
	face := l.faces[pixel]
	contrast := uint32(groundContrast)
	if beyond != NoFace {
		near, far := f.colours[face], f.colours[beyond]
		contrast = near.contrast(far) + max(near.contrast(faceColour{}), far.contrast(faceColour{}))/shadingDivisor
	}
	f.sums[face] += uint64(contrast)
	corners := f.onScreen(face)
	u, v, _ := weights(&corners[0], &corners[1], &corners[2], float32(pixel%f.Side)+0.5, float32(pixel/f.Side)+0.5)
	f.outlines = append(f.outlines, Outline{face, f.model.Point(face, u, v), f.camera.Back.Scale(-l.toward), out, float32(contrast)})
}
