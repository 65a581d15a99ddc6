// Package texbake gives reduced meshes the look of their sources: it unwraps
// them into one atlas, and fills its maps from the nearest points of the sources.
package texbake

import (
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/geom/atlas"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// A Target is a reduced mesh, and in the same space the surface that it stands for.
type Target struct {
	// Mesh is welded, and has no normals, tangents or TEXCOORD_0. Its other attributes come along.
	Mesh   *mesh.Mesh
	Source *shade.Model
	// Scale is how large the mesh is drawn, which decides its share of the texels.
	Scale float32
	// Buried, if set, marks the faces that get no texels of their own. They come last in the baked mesh, which has no morph targets.
	Buried []bool
	// Mask, if set, gives the base map its alpha. The target then has no buried faces.
	Mask *Mask
}

// Unwrapped is targets cut into charts, ready to bake at any size.
type Unwrapped struct {
	packed  packing
	sources []*shade.Model
	atlas   *atlas.Atlas
	// meshes are the targets', split along the seams and with normals.
	meshes []*mesh.Mesh
	// buried holds the faces that each of those lacks, or nil.
	buried []*mesh.Mesh
	// seen is how much the texels of each face are.
	seen []float32
	// masks are by target, if they have any.
	masks []*Mask
}

// Unwrap cuts the targets into charts.
func Unwrap(ctx context.Context, targets []Target) (*Unwrapped, error) {
	surface := &atlas.Surface{}
	var seen []float32
	targets = slices.Clone(targets)
	buried := make([]*mesh.Mesh, len(targets))
	for i, t := range targets {
		shown, corners := t.withoutBuried()
		targets[i].Mesh, buried[i] = shown, unmapped(t.Mesh, corners)
	}
	for _, t := range targets {
		base := uint32(len(surface.Points))
		importance := t.Mesh.Attribute(mesh.Importance)
		for _, p := range t.Mesh.Positions {
			surface.Points = append(surface.Points, p.Scale(t.Scale))
		}
		for f := range slices.Chunk(t.Mesh.Indices, 3) {
			weight, share := float32(1), float32(1)
			if importance != nil {
				mean := (importance.Values[f[0]] + importance.Values[f[1]] + importance.Values[f[2]]) / 3
				weight = texelWeight(mean)
				share = min(max(mean/weight*texelWeight(1), leastSeen), 1) // What is seen less has fewer texels to share that.
			}
			seen = append(seen, share)
			surface.Faces = append(surface.Faces, [3]uint32{base + f[0], base + f[1], base + f[2]})
			surface.Weights = append(surface.Weights, weight)
		}
	}
	a, err := atlas.Cut(ctx, surface)
	if err != nil {
		return nil, err
	}
	u := &Unwrapped{atlas: a, seen: seen, buried: buried}
	chartOf := a.ChartOf
	for _, t := range targets {
		split := newSplitting(t.Mesh, chartOf)
		m := split.mesh()
		if slices.ContainsFunc(t.Source.Pieces, morphsNormals) {
			if err := split.addMorphNormals(ctx, m); err != nil {
				return nil, err
			}
		}
		u.meshes = append(u.meshes, m)
		u.sources = append(u.sources, t.Source)
		if t.Mask != nil {
			u.masks = append(u.masks, t.Mask)
		}
		chartOf = chartOf[t.Mesh.Triangles():]
	}
	return u, nil
}

// leastSeen is for the texels of a hidden face, which a game may yet show.
const leastSeen = 0.2

// texelWeight returns the texels that an area of some importance deserves. Beyond the range
// that visibility gives, they follow the faces, which grow with its cube root.
func texelWeight(importance float32) float32 {
	const floor, lowest, highest = 0.1, 0.03, 1.03
	within := min(max(importance, lowest), highest)
	return (floor + within) * float32(math.Cbrt(float64(importance/within)))
}

// morphsNormals reports whether a piece's shading follows its morph targets, as flat shading does by itself.
func morphsNormals(p shade.Piece) bool {
	g := p.Primitive.Geometry
	isMorphNormal := func(a mesh.Attribute) bool { return a.Name == mesh.Normal && a.Target > 0 }
	return g.Attribute(mesh.Normal) == nil || slices.ContainsFunc(g.Attributes, isMorphNormal)
}

// mapped returns m with UVs for its faces, and with tangents that follow U.
func mapped(m *mesh.Mesh, faces [][3][2]float32) *mesh.Mesh {
	uvs := mesh.Attribute{Name: uvName, Width: 2, Values: make([]float32, 2*len(m.Positions))}
	sums := make([]mesh.Vec3, len(m.Positions))
	for f, uv := range faces[:m.Triangles()] {
		corners := m.Indices[3*f:][:3]
		ab, ac := m.Positions[corners[1]].Sub(m.Positions[corners[0]]), m.Positions[corners[2]].Sub(m.Positions[corners[0]])
		along := ac.Scale(uv[1][1] - uv[0][1]).Sub(ab.Scale(uv[2][1] - uv[0][1]))
		for k, v := range corners {
			copy(uvs.At(v), uv[k][:])
			sums[v] = sums[v].Add(along)
		}
	}
	tangents := mesh.Attribute{Name: mesh.Tangent, Width: 4}
	normals := m.Attribute(mesh.Normal)
	for v, sum := range sums {
		n := normals.Vec3(uint32(v))
		var t mesh.Vec3
		for _, toward := range []mesh.Vec3{sum.Unit(), {X: 1}, {Y: 1}} {
			t = n.Cross(toward).Cross(n)
			if t.Len() > 0.01 {
				break
			}
		}
		t = t.Unit()
		tangents.Values = append(tangents.Values, t.X, t.Y, t.Z, 1)
	}
	return &mesh.Mesh{Positions: m.Positions, Indices: m.Indices, Attributes: append(slices.Clone(m.Attributes), uvs, tangents)}
}
