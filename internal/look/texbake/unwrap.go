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
}

// Unwrapped is targets cut into charts, ready to bake at any size.
type Unwrapped struct {
	targets []Target
	atlas   *atlas.Atlas
	// meshes are the targets', split along the seams and with normals.
	meshes []*mesh.Mesh
}

// Unwrap cuts the targets into charts.
func Unwrap(ctx context.Context, targets []Target) (*Unwrapped, error) {
	surface := &atlas.Surface{}
	for _, t := range targets {
		base := uint32(len(surface.Points))
		importance := t.Mesh.Attribute(mesh.Importance)
		for _, p := range t.Mesh.Positions {
			surface.Points = append(surface.Points, p.Scale(t.Scale))
		}
		for f := range slices.Chunk(t.Mesh.Indices, 3) {
			weight := float32(1)
			if importance != nil {
				weight = texelWeight((importance.Values[f[0]] + importance.Values[f[1]] + importance.Values[f[2]]) / 3)
			}
			surface.Faces = append(surface.Faces, [3]uint32{base + f[0], base + f[1], base + f[2]})
			surface.Weights = append(surface.Weights, weight)
		}
	}
	a, err := atlas.Cut(ctx, surface)
	if err != nil {
		return nil, err
	}
	u := &Unwrapped{targets: targets, atlas: a}
	chartOf := a.ChartOf
	for _, t := range targets {
		m := split(t.Mesh, chartOf)
		if slices.ContainsFunc(t.Source.Pieces, morphsNormals) {
			addMorphNormals(m, t.Mesh, chartOf)
		}
		u.meshes = append(u.meshes, m)
		chartOf = chartOf[t.Mesh.Triangles():]
	}
	return u, nil
}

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

// addMorphNormals gives m, the split form of welded, the change that each morph target makes to its normals.
func addMorphNormals(m, welded *mesh.Mesh, chartOf []uint32) {
	resting := m.Attribute(mesh.Normal).Values
	for _, offsets := range welded.Attributes {
		if offsets.Name != mesh.Position {
			continue
		}
		morphed := &mesh.Mesh{Positions: slices.Clone(welded.Positions), Indices: welded.Indices}
		for v, at := range morphed.Positions {
			morphed.Positions[v] = at.Add(offsets.Vec3(uint32(v)))
		}
		change := *split(morphed, chartOf).Attribute(mesh.Normal)
		for i, x := range resting {
			change.Values[i] -= x
		}
		change.Target = offsets.Target
		m.Attributes = append(m.Attributes, change)
	}
}

// smoothCosine is the bend under which normals stay smooth across a seam.
const smoothCosine = 0.6

// split gives m a vertex for each point in each chart. Normals break only at
// seams, where the normal map can break with them.
func split(m *mesh.Mesh, chartOf []uint32) *mesh.Mesh {
	var kept []uint32
	var own []mesh.Vec3
	ids := map[[2]uint32]uint32{}
	indices := make([]uint32, len(m.Indices))
	for i, v := range m.Indices {
		key := [2]uint32{v, chartOf[i/3]}
		id, found := ids[key]
		if !found {
			id = uint32(len(kept))
			ids[key] = id
			kept = append(kept, v)
			own = append(own, mesh.Vec3{})
		}
		// Weighing by area keeps large flat sides flat, and by angle ignores how they are cut.
		f := m.Indices[i-i%3:]
		a, b := m.Positions[f[(i+1)%3]].Sub(m.Positions[v]), m.Positions[f[(i+2)%3]].Sub(m.Positions[v])
		n := a.Cross(b)
		angle := math.Atan2(float64(n.Len()), float64(a.Dot(b)))
		indices[i] = id
		own[id] = own[id].Add(n.Unit().Scale(float32(angle * math.Sqrt(float64(n.Len())))))
	}
	together := make([][]uint32, len(m.Positions))
	for id, v := range kept {
		if len(together[v]) < 16 {
			together[v] = append(together[v], uint32(id))
		}
	}
	normals := mesh.Attribute{Name: mesh.Normal, Width: 3}
	for id, v := range kept {
		n := own[id]
		for _, other := range together[v] {
			if other != uint32(id) && own[other].Unit().Dot(own[id].Unit()) > smoothCosine {
				n = n.Add(own[other])
			}
		}
		n = n.Unit()
		if n == (mesh.Vec3{}) {
			n.Y = 1
		}
		normals.Values = append(normals.Values, n.X, n.Y, n.Z)
	}
	out := m.Pick(kept)
	out.Indices = indices
	out.Attributes = append(out.Attributes, normals)
	return out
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
