package texbake

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/bvh"
	"github.com/voxkiln/voxkiln/internal/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// A texel holds the linear channels of every map.
type texel [Maps][4]float32

// A sampler is one thread's view of a target and its source.
type sampler struct {
	*Unwrapped
	samples int

	target            int
	positions         []mesh.Vec3
	normals, tangents *mesh.Attribute
	source            *shade.Model
	tree              *bvh.Tree
	// last is the face of the source that was last hit.
	last uint32

	look shade.Look
	sum  texel
}

func (s *sampler) aim(target int, m *mesh.Mesh) {
	s.target, s.positions, s.normals, s.tangents = target, m.Positions, m.Attribute(mesh.Normal), m.Attribute(mesh.Tangent)
	s.source, s.last = s.targets[target].Source, 0
	s.tree = s.source.Tree()
}

// texel averages the source over the texel whose corner is at (x, y).
func (s *sampler) texel(f *facet, x, y float32) *texel {
	u, v, _ := bvh.Closest(mesh.Vec3{X: x + 0.5, Y: y + 0.5}.Sub(f.origin), f.ab, f.ac)
	normal := s.normals.Vec3(f.corners[0]).Scale(1 - u - v).Add(s.normals.Vec3(f.corners[1]).Scale(u)).Add(s.normals.Vec3(f.corners[2]).Scale(v)).Unit()
	tangent, bitangent := shade.TangentFrame(s.normals, s.tangents, f.corners, u, v)
	a := s.positions[f.corners[0]]
	ab, ac := s.positions[f.corners[1]].Sub(a), s.positions[f.corners[2]].Sub(a)

	var base, shading, surface, emissive mesh.Vec3
	var alpha, weights float32
	step := 1 / float32(s.samples)
	for i := range s.samples * s.samples {
		pu, pv := f.weights(x+step*(float32(i%s.samples)+0.5), y+step*(float32(i/s.samples)+0.5))
		if !(pu > -1e3 && pu < 1e3 && pv > -1e3 && pv < 1e3) { // The face is a speck.
			pu, pv = u, v
		}
		// What lies over the face hides what lies under it, so the search leans outward.
		s.find(bvh.Line{Origin: a.Add(ab.Scale(pu)).Add(ac.Scale(pv)), Direction: normal, Behind: f.reach / 2, Ahead: f.reach}, i > 0)
		l := &s.look
		weight := l.Base.A + 1e-3
		base, alpha, weights = base.Add(mesh.Vec3{X: l.Base.R, Y: l.Base.G, Z: l.Base.B}.Scale(weight)), alpha+l.Base.A, weights+weight
		shading, emissive = shading.Add(l.Normal), emissive.Add(l.Emissive)
		surface = surface.Add(mesh.Vec3{X: l.Occlusion, Y: l.Roughness, Z: l.Metallic})
	}

	// The frame is not square, so the normal is solved for and not projected.
	across := bitangent.Cross(normal)
	local := mesh.Vec3{X: shading.Dot(across), Y: shading.Dot(normal.Cross(tangent)), Z: shading.Dot(tangent.Cross(bitangent))}
	if local = local.Unit(); local == (mesh.Vec3{}) || !(tangent.Dot(across) > 0.01) {
		local = mesh.Vec3{Z: 1}
	}
	set := func(m Map, c mesh.Vec3, alpha float32) { s.sum[m] = [4]float32{c.X, c.Y, c.Z, alpha} }
	set(Base, base.Scale(1/weights), alpha*step*step)
	set(Normal, local.Add(mesh.Vec3{X: 1, Y: 1, Z: 1}).Scale(0.5), 1)
	set(Surface, surface.Scale(step*step), 1)
	set(Emissive, emissive.Scale(step*step), 1)
	return &s.sum
}

// find sets s.look to the source's where a line meets it, or failing that where it is nearest.
func (s *sampler) find(line bvh.Line, sameTexel bool) {
	var hit bvh.Hit
	found := false
	if sameTexel {
		hit, found = s.tree.CrossFace(line, s.last)
	}
	if !found {
		hit, found = s.tree.Cross(line, s.last)
	}
	if !found {
		hit, found = s.tree.Nearest(line.Origin, line.Direction, 2*line.Ahead)
	}
	if !found {
		hit, _ = s.tree.Nearest(line.Origin, mesh.Vec3{}, math.MaxFloat32)
	}
	s.last = hit.Face
	s.source.Look(hit.Face, hit.U, hit.V, &s.look)
	if !found && s.look.Normal.Dot(line.Direction) < 0 { // It is the back of a sheet.
		s.look.Normal = s.look.Normal.Scale(-1)
	}
}
