// Package openwork mends coarse meshes of foliage and lattices, whose look is mostly outline. It moves their
// vertices until their pictures match the source's, and restores on masked cards what their faces cannot hold.
package openwork

import (
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// Each view has side x side pixels. Lengths in this package are in those pixels, from the middle of the source.
const views, side = 96, 384

// A depth is in steps of a pixel. That of the ground is beyond any other.
type depth int16

const (
	depthSteps       = 32
	ground     depth = math.MaxInt16
)

// A pixel costs 1 if only one of two models covers it. If both do, it costs up to wrongSurface, from farApart on.
const (
	wrongSurface = 0.35
	farApart     = 9
	perStep      = wrongSurface / (farApart * depthSteps)
)

// cost returns that of showing one depth where another is wanted.
func cost(shown, wanted depth) float32 {
	if (shown == ground) != (wanted == ground) {
		return 1
	}
	gap := int32(shown) - int32(wanted)
	return min(float32(max(gap, -gap))*perStep, wrongSurface)
}

// A view is one direction's picture of the source.
type view struct {
	right, down, away mesh.Vec3
	camera            render.Camera
	// wanted is even where the source covers a pixel with no back of a face before it.
	wanted []depth
	// shown is the picture of the cards, with that of a mesh while they are placed or masked.
	shown []depth
}

// project returns a point's place in the picture, and its depth in pixels.
func (v *view) project(p mesh.Vec3) mesh.Vec3 {
	return mesh.Vec3{X: side/2 + p.Dot(v.right), Y: side/2 + p.Dot(v.down), Z: p.Dot(v.away)}
}

// step is project for a direction.
func (v *view) step(d mesh.Vec3) mesh.Vec3 {
	return mesh.Vec3{X: d.Dot(v.right), Y: d.Dot(v.down), Z: d.Dot(v.away)}
}

// point returns what a pixel shows at a depth.
func (v *view) point(pixel int, d depth) mesh.Vec3 {
	x, y := float32(pixel%side)+0.5-side/2, float32(pixel/side)+0.5-side/2
	return v.right.Scale(x).Add(v.down.Scale(y)).Add(v.away.Scale(float32(d) / depthSteps))
}

func depthOf(pixels float32) depth { return depth(min(max(pixels, -side), side) * depthSteps) }

// A Study is a source, pictured from all around, with the cards that have been placed for it.
type Study struct {
	sphere render.Sphere
	// radius is the sphere's, in pixels.
	radius int
	// box is what cards keep within, since a game may place a model by its bounds.
	box         mesh.Box
	doubleSided bool
	views       []view
	cards       []*card
}

// NewStudy pictures an opaque source, as finely as a result of that many faces needs. With doubleSided the backs of
// its faces show too, as do those of the meshes that stand for it.
func NewStudy(ctx context.Context, source *mesh.Mesh, faces int, doubleSided bool) (*Study, error) {
	const perFace = 5 // pixels along its side
	s := &Study{doubleSided: doubleSided, views: make([]view, views)}
	s.radius = min(max(int(perFace*math.Sqrt(float64(faces))), side/4), side/2)
	s.sphere = render.Around(s.model(source.Positions, source.Indices))
	for i, direction := range render.Directions(views) {
		c := render.Sphere{Radius: side / 2}.From(direction)
		s.views[i] = view{right: c.Right, down: c.Up.Scale(-1), away: c.Back.Scale(-1), camera: c, shown: make([]depth, side*side)}
	}
	const spare = 2
	points := s.inPixels(source.Positions)
	s.box = mesh.Bounds(points)
	s.box.Min, s.box.Max = s.box.Min.Sub(mesh.Vec3{X: spare, Y: spare, Z: spare}), s.box.Max.Add(mesh.Vec3{X: spare, Y: spare, Z: spare})
	s.picture(ctx, s.model(points, source.Indices))
	for i := range s.views {
		s.views[i].wanted = slices.Clone(s.views[i].shown)
	}
	s.picture(ctx, s.backsOf(points, source.Indices))
	for i := 0; i < views && ctx.Err() == nil; i++ {
		v := &s.views[i]
		for pixel, back := range v.shown {
			if v.wanted[pixel] < back {
				v.wanted[pixel] &^= 1
			} else {
				v.wanted[pixel] |= 1
			}
			v.shown[pixel] = ground
		}
	}
	return s, ctx.Err()
}

func (s *Study) model(positions []mesh.Vec3, indices []uint32) *shade.Model {
	p := &scene.Primitive{Geometry: &mesh.Mesh{Positions: positions, Indices: indices}, Material: scene.DefaultMaterial()}
	p.Topology, p.Material.DoubleSided = scene.Triangles, s.doubleSided
	instance := scene.Instance{Mesh: &scene.Mesh{Primitives: []*scene.Primitive{p}}, World: mesh.Identity()}
	m, _ := shade.NewModel([]scene.Instance{instance}, shade.NewImages()) // It has no image to decode.
	return m
}

// backsOf returns a model that shows only the backs of some faces.
func (s *Study) backsOf(positions []mesh.Vec3, indices []uint32) *shade.Model {
	turned := slices.Clone(indices)
	for f := range slices.Chunk(turned, 3) {
		f[1], f[2] = f[2], f[1]
	}
	return (&Study{}).model(positions, turned)
}

func (s *Study) pixelsPerUnit() float32 { return float32(s.radius) / s.sphere.Radius }

func (s *Study) toPixels(p mesh.Vec3) mesh.Vec3 {
	return p.Sub(s.sphere.Centre).Scale(s.pixelsPerUnit())
}

func (s *Study) fromPixels(p mesh.Vec3) mesh.Vec3 {
	return p.Scale(1 / s.pixelsPerUnit()).Add(s.sphere.Centre)
}

func (s *Study) inPixels(positions []mesh.Vec3) []mesh.Vec3 {
	scaled := make([]mesh.Vec3, len(positions))
	for i, p := range positions {
		scaled[i] = s.toPixels(p)
	}
	return scaled
}

// picture replaces what each view shows with a model, unless ctx ends.
func (s *Study) picture(ctx context.Context, model *shade.Model) {
	parallel.With(views, func() *render.Frame { return render.NewFrame(side) }, func(f *render.Frame, i int) {
		if ctx.Err() != nil {
			return
		}
		v := &s.views[i]
		f.Draw(model, v.camera)
		for pixel := range v.shown {
			v.shown[pixel] = ground
			if f.Faces[pixel] != render.NoFace {
				v.shown[pixel] = depthOf(f.Point(pixel).Dot(v.away))
			}
		}
	})
}

// pictureCards replaces what each view shows with the cards alone, unless ctx ends.
func (s *Study) pictureCards(ctx context.Context) {
	parallel.Each(views, func(i int) {
		v := &s.views[i]
		for pixel := range v.shown {
			v.shown[pixel] = ground
		}
		for k := 0; k < len(s.cards) && ctx.Err() == nil; k++ {
			s.cards[k].draw(v)
		}
	})
}
