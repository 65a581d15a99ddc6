package texbake

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/bvh"
	"github.com/voxkiln/voxkiln/internal/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// A sampler is one thread's scratch space. It bakes a band in tiles, and the
// texels of a tile that are in one chart as one bundle of lines.
type sampler struct {
	*baking
	band
	// seen holds the ranges of the targets that the band has met.
	seen map[int32]*Range
	// target is the last of them, and last the face of its source that was last hit.
	target int32
	ranges *Range
	last   uint32

	bundle  bvh.Bundle
	pending []texel
}

// A texel waits for its lines to be followed.
type texel struct {
	at     int
	facet  *facet
	u, v   float32
	normal mesh.Vec3
}

func (s *sampler) bakeBand() {
	s.target = unowned
	for top := s.top; top < s.bottom; top += s.tile.Y {
		for left := 0; left < s.side; left += s.tile.X {
			for s.gather(left, top) {
				s.finish()
			}
		}
	}
}

// gather takes from a tile the texels of one chart, and reports whether there were any.
func (s *sampler) gather(left, top int) bool {
	s.pending = s.pending[:0]
	s.bundle.Reset()
	for y := top; y < min(top+s.tile.Y, s.bottom); y++ {
		row := s.row(y)
		for x := left; x < min(left+s.tile.X, len(row)); x++ {
			c := &row[x]
			if c.owner == unowned {
				continue
			}
			f := &s.facets[c.owner]
			if len(s.pending) > 0 && s.pending[0].facet.chart != f.chart {
				continue
			}
			normal := unit(f.normal.at(c.u, c.v))
			c.owner, s.pending = unowned, append(s.pending, texel{y*len(row) + x, f, c.u, c.v, normal})
			for _, offset := range s.offsets {
				u, v := f.weights(point{float32(x) + offset.x, float32(y) + offset.y})
				if !(u*u+v*v < 1e6) { // The face is a speck.
					u, v = c.u, c.v
				}
				s.bundle.Add(f.position.at(u, v), normal)
			}
		}
	}
	return len(s.pending) > 0
}

// finish averages the source over each pending texel.
func (s *sampler) finish() {
	if target := s.pending[0].facet.target; target != s.target {
		if s.seen[target] == nil {
			s.seen[target] = new(s.blank)
		}
		s.target, s.ranges, s.last = target, s.seen[target], 0
	}
	source, reach := s.targets[s.target].Source, s.reaches[s.target]
	// What lies over the face hides what lies under it, so the search leans outward.
	source.Tree().CrossAll(&s.bundle, reach/2, reach)

	var look shade.Look
	line, share := 0, 1/float32(len(s.offsets))
	for i := range s.pending {
		t := &s.pending[i]
		var base, shading, surface, emissive mesh.Vec3
		var alpha, weights float32
		for range s.offsets {
			if face, u, v, found := s.bundle.Hit(line); found {
				s.last = face
				source.Look(face, u, v, &look)
			} else {
				s.nearest(s.bundle.Origin(line), t.normal, &look)
			}
			weight := look.Base.A + 1e-3
			base, alpha, weights = base.Add(mesh.Vec3{X: look.Base.R, Y: look.Base.G, Z: look.Base.B}.Scale(weight)), alpha+look.Base.A, weights+weight
			shading, emissive = shading.Add(look.Normal), emissive.Add(look.Emissive)
			surface = surface.Add(mesh.Vec3{X: look.Occlusion, Y: look.Roughness, Z: look.Metallic})
			line++
		}
		s.covered[t.at], alpha = true, alpha*share
		s.storeColour(Base, t.at, base.Scale(1/weights), level(alpha))
		widen(&s.ranges[Base][3], alpha)
		s.storeData(Normal, t.at, t.local(shading).Add(mesh.Vec3{X: 1, Y: 1, Z: 1}).Scale(0.5))
		if s.images[Surface] != nil {
			s.storeData(Surface, t.at, surface.Scale(share))
		}
		if s.images[Emissive] != nil {
			s.storeColour(Emissive, t.at, emissive.Scale(share), 255)
		}
	}
}

// nearest gives the look for a line that meets nothing.
func (s *sampler) nearest(origin, direction mesh.Vec3, look *shade.Look) {
	source := s.targets[s.target].Source
	hit, facing := source.Tree().NearestFrom(origin, direction, 2*s.reaches[s.target], s.last)
	if !facing {
		hit, _ = source.Tree().NearestFrom(origin, mesh.Vec3{}, math.MaxFloat32, s.last)
	}
	s.last = hit.Face
	if source.Look(hit.Face, hit.U, hit.V, look); !facing && look.Normal.Dot(direction) < 0 { // It is the back of a sheet.
		look.Normal = look.Normal.Scale(-1)
	}
}

// local returns a direction in the texel's frame, as viewers find that: at each
// vertex, then blended. The frame is not square, so it is solved for and not projected.
func (t *texel) local(d mesh.Vec3) mesh.Vec3 {
	tangent, bitangent := t.facet.tangent.at(t.u, t.v), t.facet.bitangent.at(t.u, t.v)
	tLength, bLength, across := root(tangent.Dot(tangent)), root(bitangent.Dot(bitangent)), tangent.Cross(bitangent)
	flat := t.normal.Cross(d)
	local := mesh.Vec3{X: bitangent.Dot(flat) * tLength, Y: -tangent.Dot(flat) * bLength, Z: d.Dot(across)}
	if length2 := local.Dot(local); length2 > 1e-30 && across.Dot(t.normal) > 0.01*tLength*bLength {
		return local.Scale(1 / root(length2))
	}
	return mesh.Vec3{Z: 1}
}

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// unit is Vec3.Unit for a vector that is not long.
func unit(a mesh.Vec3) mesh.Vec3 { return a.Scale(1 / root(a.Dot(a)+1e-30)) }
