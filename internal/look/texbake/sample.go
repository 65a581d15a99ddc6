package texbake

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// A sampler is one thread's scratch space. It bakes a band in tiles, and the
// texels of a tile that are in one chart as one bundle of lines.
type sampler struct {
	*baker
	band
	// seen holds the ranges of the targets that the band has met.
	seen map[int32]*Range
	// target is the last of them, and last the face of its source that was last hit.
	target int32
	ranges *Range
	tree   *bvh.Tree
	last   uint32

	bundle bvh.Bundle
	// pending texels have their samples, in turn, in looks. backs marks those that found only the back of a sheet.
	pending []texel
	looks   shade.Looks
	backs   []int
}

// A texel waits for the looks of its samples.
type texel struct {
	at     int
	facet  *facet
	u, v   float32
	normal mesh.Vec3
}

func (s *sampler) bakeBand() {
	s.target = unowned
	// One square after another keeps the source's faces and texels in the cache.
	for square := 0; square < s.side; square += bandRows {
		for top := s.top; top < s.bottom; top += s.tile.Y {
			for left := square; left < min(square+bandRows, s.side); left += s.tile.X {
				for more := true; more; {
					more = s.takeTile(left, top)
				}
			}
		}
	}
	s.flush()
}

// takeTile finds the source for a tile's texels of one chart, and reports whether any others are left.
func (s *sampler) takeTile(left, top int) (more bool) {
	if (len(s.pending)+s.tile.X*s.tile.Y)*len(s.offsets) > shade.MostLooks {
		s.flush()
	}
	s.bundle.Reset()
	var first *facet
	for y := top; y < min(top+s.tile.Y, s.bottom); y++ {
		row := s.row(y)
		for x := left; x < min(left+s.tile.X, len(row)); x++ {
			c := &row[x]
			if c.owner == unowned {
				continue
			}
			f := &s.facets[c.owner]
			if first == nil {
				first = f
				s.aim(f.target)
			} else if f.chart != first.chart {
				more = true
				continue
			}
			normal := unit(f.normal.at(c.u, c.v))
			c.owner = unowned
			s.pending = append(s.pending, texel{}) // A struct that has just been built is slow to copy.
			t := &s.pending[len(s.pending)-1]
			t.at, t.facet, t.u, t.v, t.normal = y*len(row)+x, f, c.u, c.v, normal
			// Filtering takes less of a texel, the further that is beyond its face.
			near := 1 - root(c.distance2)/margin
			s.Seen[y*len(row)+x] = uint8(max(imaging.FullySeen*f.seen*near*near, 1))
			u, v := c.u, c.v
			if c.distance2 > 0 && !f.speck {
				u, v = f.weights(point{float32(x) + 0.5, float32(y) + 0.5})
			}
			centre := f.position.at(u, v)
			right := f.right
			down := f.down
			for _, offset := range s.offsets {
				s.bundle.Add(centre.Add(right.Scale(offset.x)).Add(down.Scale(offset.y)), normal)
			}
		}
	}
	if first != nil {
		s.follow()
	}
	return more
}

func (s *sampler) aim(target int32) {
	if target == s.target {
		return
	}
	s.flush()
	if s.seen[target] == nil {
		s.seen[target] = new(s.blank)
	}
	s.target = target
	s.ranges = s.seen[target]
	s.tree = s.sources[target].Tree()
	s.last = 0
}

// follow finds where the bundle's lines meet the source, or failing that where it is nearest.
func (s *sampler) follow() {
	reach := s.reaches[s.target]
	lines := s.bundle.Len()
	// What lies over the face hides what lies under it, so the search leans outward.
	s.tree.CrossAll(&s.bundle, reach/2, reach)
	first := len(s.pending)*len(s.offsets) - lines
	faces, us, vs := s.looks.Faces[first:][:lines], s.looks.U[first:][:lines], s.looks.V[first:][:lines]
	for i := range faces {
		face, u, v, found := s.bundle.Hit(i)
		if !found {
			origin := s.bundle.Origin(i)
			hit, facing := s.tree.NearestFrom(origin, s.pending[(first+i)/len(s.offsets)].normal, 2*reach, s.last)
			if !facing {
				hit, _ = s.tree.NearestFrom(origin, mesh.Vec3{}, math.MaxFloat32, s.last)
				s.backs = append(s.backs, first+i)
			}
			face, u, v = hit.Face, hit.U, hit.V
		}
		faces[i], us[i], vs[i] = face, u, v
		s.last = face
	}
}

// flush averages the source over each pending texel.
func (s *sampler) flush() {
	if len(s.pending) == 0 {
		return
	}
	l := &s.looks
	samples := len(s.offsets)
	s.sources[s.target].Looks(l, len(s.pending)*samples)
	for _, i := range s.backs {
		if n := &l.Normal; vector(n, i).Dot(s.pending[i/samples].normal) < 0 {
			n[0][i], n[1][i], n[2][i] = -n[0][i], -n[1][i], -n[2][i]
		}
	}
	share := 1 / float32(samples)
	// Short loops let the processor work on several texels' roots at once.
	var locals [shade.MostLooks]mesh.Vec3
	for k := range s.pending {
		locals[k] = s.pending[k].local(sum(&l.Normal[0], &l.Normal[1], &l.Normal[2], k*samples, samples))
	}
	for k := range s.pending {
		t := &s.pending[k]
		from := k * samples
		var base mesh.Vec3
		var alpha, weights float32
		for i := from; i < from+samples; i++ {
			weight := l.Alpha[i] + 1e-3
			base = base.Add(vector(&l.Base, i).Scale(weight))
			alpha += l.Alpha[i]
			weights += weight
		}
		alpha *= share
		s.storeColour(Base, t.at, base.Scale(1/weights), level(alpha))
		widen(&s.ranges[Base][3], alpha)
		s.storeData(Normal, t.at, locals[k].Add(mesh.Vec3{X: 1, Y: 1, Z: 1}).Scale(0.5))
		if s.images[Surface] != nil {
			s.storeData(Surface, t.at, sum(&l.Occlusion, &l.Roughness, &l.Metallic, from, samples).Scale(share))
		}
		if s.images[Emissive] != nil {
			s.storeColour(Emissive, t.at, sum(&l.Emissive[0], &l.Emissive[1], &l.Emissive[2], from, samples).Scale(share), 255)
		}
	}
	s.pending, s.backs = s.pending[:0], s.backs[:0]
}

func vector(columns *[3]shade.Column, i int) mesh.Vec3 {
	return mesh.Vec3{X: columns[0][i], Y: columns[1][i], Z: columns[2][i]}
}

func sum(x, y, z *shade.Column, from, n int) (total mesh.Vec3) {
	for i := from; i < from+n; i++ {
		total = total.Add(mesh.Vec3{X: x[i], Y: y[i], Z: z[i]})
	}
	return total
}

// local returns a direction in the texel's frame, as viewers find that: at each
// vertex, then blended. The frame is not square, so it is solved for and not projected.
func (t *texel) local(d mesh.Vec3) mesh.Vec3 {
	tangent, bitangent := t.facet.tangent.at(t.u, t.v), t.facet.bitangent.at(t.u, t.v)
	tLength, bLength := root(tangent.Dot(tangent)), root(bitangent.Dot(bitangent))
	across := tangent.Cross(bitangent)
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
