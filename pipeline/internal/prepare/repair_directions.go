package prepare

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// fillBlanks gives a direction to the normals or tangents that have none, from the faces around them.
func fillBlanks(p *scene.Primitive, a *mesh.Attribute) {
	g := p.Geometry
	sums := make([]mesh.Vec3, len(g.Positions))
	uvs := g.Attribute("TEXCOORD_0")
	if normalMap := p.Material.Texture(scene.SlotNormal); normalMap != nil {
		uvs = g.Attribute(normalMap.UVAttribute())
	}
	for corners := range slices.Chunk(g.Indices, 3) {
		if p.Topology != scene.Triangles {
			break
		}
		ab, ac := g.Positions[corners[1]].Sub(g.Positions[corners[0]]), g.Positions[corners[2]].Sub(g.Positions[corners[0]])
		d := ab.Cross(ac)
		if a.Name == mesh.Tangent {
			d = tangentOf(ab, ac, uvs, corners)
		}
		for _, v := range corners {
			sums[v] = sums[v].Add(d.Unit())
		}
	}
	normals := g.Attribute(mesh.Normal)
	for v := range uint32(len(sums)) {
		if a.Vec3(v) != (mesh.Vec3{}) {
			continue
		}
		for _, d := range []mesh.Vec3{sums[v].Unit(), {Y: 1}, {X: 1}} {
			if a.Name == mesh.Tangent && normals != nil {
				n := normals.Vec3(v).Unit()
				d = d.Sub(n.Scale(d.Dot(n)))
			}
			if d.Len() > 0.01 {
				d = d.Unit()
				copy(a.At(v), []float32{d.X, d.Y, d.Z})
				break
			}
		}
	}
}

// tangentOf returns the direction in which a face's U rises and its V stays. Where the UVs lie on a line,
// which is what makes exporters write no tangent, it is the one in which U rises fastest. uvs may be nil.
func tangentOf(ab, ac mesh.Vec3, uvs *mesh.Attribute, corners []uint32) mesh.Vec3 {
	if uvs == nil {
		return ab
	}
	a, b, c := uvs.At(corners[0]), uvs.At(corners[1]), uvs.At(corners[2])
	uB, vB, uC, vC := b[0]-a[0], b[1]-a[1], c[0]-a[0], c[1]-a[1]
	const flat = 1e-4
	if area := uB*vC - uC*vB; max(area, -area) > flat*(uB*uB+vB*vB+uC*uC+vC*vC) {
		return ab.Scale(vC).Sub(ac.Scale(vB)).Scale(1 / area)
	}
	normal := ab.Cross(ac).Unit()
	return ac.Cross(normal).Scale(uB).Add(normal.Cross(ab).Scale(uC))
}
