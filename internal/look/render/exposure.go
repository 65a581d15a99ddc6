package render

import (
	"context"
	"math"
	"sync"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/look/shade"
)

const (
	// exposureUnit is a face seen head on. Whole numbers add up the same in any order.
	exposureUnit = 1 << 10
	// A face's corners are tried as well as its middle from largeFace up, which is twice an area in pixels.
	largeFace = 4
	// A point is seen up to depthSlack pixels behind what is drawn there.
	depthSlack = 1.5
)

// Exposure returns how much of each face can be seen from all around: about 1
// in the open, and 0 for one that no view shows. Surfaces that can be seen
// through hide nothing. The model must be from shade.NewModel.
//
// The views come in opposite pairs, since the faces that one leaves out are those that the other draws.
func Exposure(ctx context.Context, m *shade.Model, pairs, side int) ([]float32, error) {
	sphere := Around(m)
	directions := Directions(2 * pairs)
	// A face's area on the screen, times its weight, is the cosine at which it is seen.
	weights := make([]float32, m.Faces())
	perMetre := float32(side) / 2 / sphere.Radius
	parallel.Ranges(len(weights), 1<<14, func(lo, hi int) {
		for face := lo; face < hi; face++ {
			v := m.Indices[3*face:][:3]
			a := m.Positions[v[0]]
			ab, ac := m.Positions[v[1]].Sub(a).Scale(perMetre), m.Positions[v[2]].Sub(a).Scale(perMetre)
			weights[face] = exposureUnit / (ab.Cross(ac).Len() + 1e-6)
		}
	})
	var (
		lock     sync.Mutex
		watchers []*exposureMeter
	)
	parallel.With(pairs, func() *exposureMeter {
		w := &exposureMeter{Frame: NewFrame(side), weights: weights, shown: make([]uint8, len(weights)), sums: make([]uint32, len(weights))}
		w.backs = newLayer(side, -1)
		lock.Lock()
		defer lock.Unlock()
		watchers = append(watchers, w)
		return w
	}, func(w *exposureMeter, pair int) {
		if ctx.Err() == nil {
			w.look(m, sphere.From(directions[pair]))
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	exposure := make([]float32, len(weights))
	for face := range exposure {
		var sum uint32
		for _, w := range watchers {
			sum += w.sums[face]
		}
		exposure[face] = 2 * float32(sum) / float32(exposureUnit*pairs)
	}
	return exposure, nil
}

// An exposureMeter adds up what some pairs of views show. Its frame's backs are the view from behind.
type exposureMeter struct {
	*Frame
	weights []float32
	// shown has a bit for each view in which a face has a pixel.
	shown []uint8
	sums  []uint32
}

func (w *exposureMeter) look(m *shade.Model, c Camera) {
	w.drawBothWays(m, c)
	shown := w.shown
	last := uint32(len(w.sums))
	clear(shown)
	for view, l := range [2]*layer{&w.nearest, &w.backs} {
		for _, face := range l.faces {
			if face < last {
				shown[face] |= 1 << view
			}
		}
	}
	for i := range m.Pieces {
		// A back is judged by its depth only if it is not drawn, or the inner of two close walls would pass.
		piece := &m.Pieces[i]
		bothSides := piece.Material.DoubleSided && SeenThrough(piece.Material)
		face, end := piece.First, piece.First+piece.Primitive.Geometry.Triangles()
		if !bothSides {
			face = w.countQuickly(face, end)
		}
		for ; face < end; face++ {
			w.countFace(face, bothSides)
		}
	}
}

// countFace adds the cosine at which each view sees a face. One that covers no pixel's centre is seen if nothing lies much nearer.
func (w *exposureMeter) countFace(face int, bothSides bool) {
	layers := [2]*layer{&w.nearest, &w.backs}
	v := w.model.Indices[3*face:][:3]
	a, b, c := &w.screen[v[0]], &w.screen[v[1]], &w.screen[v[2]]
	area := math.Float32bits((b.X-a.X)*(c.Y-a.Y) - (b.Y-a.Y)*(c.X-a.X))
	view := 1 - area>>31
	size := math.Float32frombits(area &^ (1 << 31))
	shown := w.shown[face]
	middle := vertex{X: (a.X + b.X + c.X) * (1. / 3), Y: (a.Y + b.Y + c.Y) * (1. / 3), Z: (a.Z + b.Z + c.Z) * (1. / 3)}
	shown |= bit(w.near(layers[view], middle.X, middle.Y, middle.Z)) << view
	if size >= largeFace && shown>>view&1 == 0 && w.nearCorners(layers[view], &middle, a, b, c) {
		shown |= 1 << view
	}
	l := layers[1-view]
	if bothSides && (w.near(l, middle.X, middle.Y, middle.Z) || size >= largeFace && w.nearCorners(l, &middle, a, b, c)) {
		shown |= 2 >> view
	}
	if size > 0 {
		w.sums[face] += uint32(shown&1+shown>>1) * (1 + uint32(min(size*w.weights[face], exposureUnit)))
	}
}

// near reports whether nothing lies much in front of a point.
func (w *exposureMeter) near(l *layer, x, y, z float32) bool {
	return z*l.toward <= l.depths[min(uint(int(y)*w.Side+int(x)), uint(len(l.depths)-1))]+depthSlack
}

func (w *exposureMeter) nearCorners(l *layer, middle, a, b, c *vertex) bool {
	const out = 0.7
	for _, corner := range [3]*vertex{a, b, c} {
		if w.near(l, middle.X+out*(corner.X-middle.X), middle.Y+out*(corner.Y-middle.Y), middle.Z+out*(corner.Z-middle.Z)) {
			return true
		}
	}
	return false
}
