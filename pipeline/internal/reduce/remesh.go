package reduce

import (
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/internal/geom/remesh"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/join"
)

// remeshing returns the drafters that give each rigid part which falls apart one skin around it, and bake that.
// Which thin gaps a skin bridges depends on how its grid falls, so a finer one follows if the first is damaged.
func (s *search) remeshing() (groups [][]drafter) {
	if s.settings.GetLockBorders() || s.settings.GetKeepHidden() {
		return nil
	}
	for _, fineness := range []float64{1.2, 1.45} {
		groups = append(groups, []drafter{func(ctx context.Context, faces int) (*draft, error) {
			if s.whole(faces) {
				return nil, nil
			}
			cells := int(fineness * min(max(math.Sqrt(float64(faces)), 14), 134))
			return s.baking(ctx, faces, func(d *draft, batches []*batch) (bool, error) { return s.wrapAll(ctx, d, batches, cells) }, nil)
		}})
	}
	return groups
}

// A mesh with manyShells and manyFaces may fall apart as it is reduced.
const manyShells, manyFaces = 8, 200

// wrapAll remeshes on a grid of that many cells along the model's longest side, and reports whether any mesh needed it.
func (s *search) wrapAll(ctx context.Context, d *draft, batches []*batch, cells int) (wrapped bool, err error) {
	const largeShare, fewestCells = 0.25, 8
	uses, allFaces := d.primitiveUses(), d.Faces()
	cellSize := longestSide(s.reference.Model().Bounds()) / float64(cells)
	for _, members := range wrappable(batches, uses) {
		u := uses[members[0].Primitive]
		whole := guidedShape(members)
		shellOf, shells := mesh.Shells(whole)
		fallsApart := shells >= manyShells || float64(whole.Triangles()*u.count) >= largeShare*float64(allFaces)
		if !fallsApart || whole.Triangles() < manyFaces {
			continue
		}
		own := math.Round(longestSide(mesh.Bounds(whole.Positions)) * scaleOf(&u.largest.World) / cellSize)
		err := wrap(ctx, members, whole, shellOf, buriedShells(whole, shellOf, shells), int(min(max(own, fewestCells), float64(2*cells))))
		if err != nil {
			return false, err
		}
		for _, b := range members {
			d.sources[b.Primitive] = b.Geometry
		}
		wrapped = true
		d.findings.Add(fault.Remeshed, "%s fell apart at %s faces, so a new surface wraps it",
			fault.Called("mesh", u.largest.Mesh.Name), figures.Count(d.faces))
	}
	if wrapped { // The skins have shells of their own.
		guard{faces: d.faces, level: s.lod > 0, again: true}.apply(d)
	}
	return wrapped, nil
}

// wrappable groups the batches that one skin can stand for: those of a rigid mesh that are as transparent as each other.
func wrappable(batches []*batch, uses map[*scene.Primitive]use) (groups [][]*batch) {
	type kind struct {
		mesh        *scene.Mesh
		role        string
		alpha       scene.AlphaMode
		seenThrough bool
	}
	places := map[kind]int{}
	for _, b := range batches {
		in := uses[b.Primitive].largest
		if in.Deforms() || b.Quota != nil || len(b.Geometry.Indices) == 0 {
			continue
		}
		k := kind{in.Mesh, b.Role, b.like.AlphaMode, render.SeenThrough(b.like)}
		if _, found := places[k]; !found {
			places[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], b)
	}
	return groups
}

func guidanceAlone(g *mesh.Mesh) *mesh.Mesh {
	p := scene.Primitive{Geometry: new(*g)}
	p.DropAttributes(func(name string) bool { return !isGuidance(name) })
	return p.Geometry
}

func guidedShape(batches []*batch) *mesh.Mesh {
	var shapes []*mesh.Mesh
	for _, b := range batches {
		shapes = append(shapes, guidanceAlone(b.Geometry))
	}
	return mesh.Join(shapes...)
}

func longestSide(box mesh.Box) float64 {
	size := box.Size()
	return float64(max(size.X, size.Y, size.Z))
}

// wrap puts one skin around some batches, whose faces are whole's. Each batch gets the faces that lie nearest
// to it, and keeps its hidden shells. One that the skin does not touch stays as it is.
func wrap(ctx context.Context, batches []*batch, whole *mesh.Mesh, shellOf []uint32, hidden []bool, cells int) error {
	var outside []uint32
	var owners []int
	inside := make([][]uint32, len(batches))
	showsAny, rest := slices.Contains(hidden, false), whole.Indices
	for i, b := range batches {
		for f := range slices.Chunk(rest[:len(b.Geometry.Indices)], 3) {
			if hidden[shellOf[f[0]]] && showsAny {
				inside[i] = append(inside[i], f...)
			} else {
				outside = append(outside, f...)
				owners = append(owners, i)
			}
		}
		rest = rest[len(b.Geometry.Indices):]
	}
	tree := bvh.New(whole.Positions, outside)
	skin, err := remesh.Wrap(ctx, whole.Positions, outside, tree, cells)
	if err != nil {
		return err
	}
	shares := make([][]uint32, len(batches))
	for f := range slices.Chunk(skin.Indices, 3) {
		if err := ctx.Err(); err != nil {
			return err
		}
		middle := skin.Positions[f[0]].Add(skin.Positions[f[1]]).Add(skin.Positions[f[2]]).Scale(1. / 3)
		hit, _ := tree.Nearest(middle, mesh.Vec3{}, math.MaxFloat32)
		shares[owners[hit.Face]] = append(shares[owners[hit.Face]], f...)
	}
	var sources []*scene.Primitive
	for _, b := range batches {
		sources = append(sources, b.sources...)
	}
	for i, b := range batches {
		if len(shares[i]) == 0 {
			continue
		}
		own := &mesh.Mesh{Positions: skin.Positions, Indices: shares[i]}
		for _, a := range guidanceAlone(b.Geometry).Attributes {
			a.Values = slices.Repeat([]float32{slices.Max(a.Values)}, len(skin.Positions))
			own.Attributes = append(own.Attributes, a)
		}
		welded, _ := mesh.Weld(mesh.Join(own, &mesh.Mesh{Positions: whole.Positions, Indices: inside[i], Attributes: whole.Attributes}))
		b.Geometry, b.wraps = welded[0], sources
	}
	return nil
}

// transfer gives a remeshed batch the attributes that maps do not replace, from the nearest vertices of its sources.
// Each corner looks from a little inside its face, so that it finds its own side of a seam.
func (b *batch) transfer(g *mesh.Mesh) *mesh.Mesh {
	const inward = 0.1
	stripped := func(i int) *mesh.Mesh {
		p := &scene.Primitive{Geometry: new(*b.sources[i].Geometry), Material: b.sources[i].Material}
		if b.Pooled && !placesTextures(p) {
			join.VacateUVs(p.Geometry)
		}
		stripLook(p)
		return p.Geometry
	}
	if len(stripped(0).Attributes) == 0 {
		return g
	}
	var pieces []*mesh.Mesh
	for i := range b.sources {
		pieces = append(pieces, stripped(i))
	}
	source := mesh.Join(pieces...)
	tree := bvh.New(source.Positions, source.Indices)
	var nearest []uint32
	out := g.Pick(g.Indices)
	for f := range slices.Chunk(out.Positions, 3) {
		middle := f[0].Add(f[1]).Add(f[2]).Scale(1. / 3)
		for _, corner := range f {
			hit, _ := tree.Nearest(corner.Add(middle.Sub(corner).Scale(inward)), mesh.Vec3{}, math.MaxFloat32)
			weights := []float32{1 - hit.U - hit.V, hit.U, hit.V}
			nearest = append(nearest, source.Indices[3*int(hit.Face)+slices.Index(weights, slices.Max(weights))])
			out.Indices = append(out.Indices, uint32(len(out.Indices)))
		}
	}
	out.Attributes = append(out.Attributes, source.Pick(nearest).Attributes...)
	welded, _ := mesh.Weld(out)
	return welded[0]
}
