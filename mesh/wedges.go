package mesh

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

const (
	// creaseCosine separates the hard edges of a faceted primitive from its curves.
	creaseCosine = 0.8

	// Corners whose attributes differ by less than these share a wedge.
	sameNormalCosine = 0.9995
	sameColor        = 0.03
	sameUV           = 1e-5
	// wedgeProbes bounds the work at a point with very many different corners.
	wedgeProbes = 24
)

// A draftWedge is a group of alike corners at one point.
type draftWedge struct {
	origin uint32
	// normal sums the normals of a faceted primitive's faces.
	normal Vec3
}

// makeWedges groups the corners at each point, whose wedges hold source
// vertices until now, and gives each group its values.
func (src *source) makeWedges(s *surface) {
	drafts := make([][]draftWedge, parallel.Count(len(s.points), runLength))
	parallel.Ranges(len(s.points), runLength, func(lo, hi int) {
		run := make([]draftWedge, 0, hi-lo)
		for p := lo; p < hi; p++ {
			run = src.groupCorners(s, uint32(p), run)
		}
		drafts[lo/runLength] = run
	})

	start := make([]uint32, len(drafts)+1)
	for i, run := range drafts {
		start[i+1] = start[i] + uint32(len(run))
	}
	total := int(start[len(drafts)])
	s.channels = src.channels
	s.values = make([]float32, total*src.channels)
	s.origins = make([]uint32, total)
	parallel.Ranges(len(s.points), runLength, func(lo, hi int) {
		base := start[lo/runLength]
		for _, c := range s.rings[s.ringStart[lo]:s.ringStart[hi]] {
			s.faces[c.face()].wedge[c.place()] += base
		}
		for i, draft := range drafts[lo/runLength] {
			s.origins[base+uint32(i)] = draft.origin
			src.read(draft, s.value(base+uint32(i)))
		}
	})
}

// groupCorners appends the wedges of point p, and points its corners at them.
func (src *source) groupCorners(s *surface, p uint32, drafts []draftWedge) []draftWedge {
	own := len(drafts)
	var prim *primitive
	var first, previous uint32 = 0, none
	for _, c := range s.ring(p) {
		f := &s.faces[c.face()]
		vertex := f.wedge[c.place()]
		if vertex != previous {
			i, _ := src.primitiveOf(vertex)
			prim = &src.primitives[i]
			first = src.start[i]
			previous = vertex
		}
		var facing Vec3
		if prim.faceted {
			facing = prim.facing(s, f, vertex-first)
		}
		match := len(drafts)
		for i := len(drafts) - 1; i >= max(own, len(drafts)-wedgeProbes); i-- {
			d := &drafts[i]
			alike := d.origin == vertex || d.origin-first < uint32(len(prim.Positions)) && prim.alike(d.origin-first, vertex-first)
			if alike && (!prim.faceted || d.normal.Dot(facing) >= creaseCosine*d.normal.Len()*facing.Len()) {
				match = i
				break
			}
		}
		if match == len(drafts) {
			drafts = append(drafts, draftWedge{origin: vertex})
		}
		drafts[match].normal = drafts[match].normal.Add(facing)
		f.wedge[c.place()] = uint32(match)
	}
	return drafts
}

// facing returns the normal of a flat face in the primitive's own space, at a
// length in proportion to its area.
func (p *primitive) facing(s *surface, f *face, vertex uint32) Vec3 {
	n := s.cross(f)
	if normals := p.weighed[0]; normals != nil {
		return normals.Vec3(vertex).Scale(n.Len())
	}
	return p.ownNormal(n).Scale(n.Len())
}

// ownNormal takes a face's normal from the surface's space to the primitive's.
func (p *primitive) ownNormal(n Vec3) Vec3 {
	m := &p.toWork
	x, y, z := float64(n.X), float64(n.Y), float64(n.Z)
	own := Vec3{float32(m[0]*x + m[1]*y + m[2]*z), float32(m[4]*x + m[5]*y + m[6]*z), float32(m[8]*x + m[9]*y + m[10]*z)}
	if p.mirrored {
		return own.Unit().Scale(-1)
	}
	return own.Unit()
}

// alike reports whether two vertices at one point can share a wedge.
func (p *primitive) alike(u, v uint32) bool {
	for i := range p.Attributes {
		a := &p.Attributes[i]
		x, y := a.At(u), a.At(v)
		var same bool
		switch {
		case a.Target > 0 || a.moves() || a.Name == Importance || a.Name == Tolerance:
			same = true
		case a.Name == Normal:
			same = p.faceted || a.Vec3(u).Dot(a.Vec3(v)) >= sameNormalCosine
		case a.Name == Tangent:
			same = x[len(x)-1] == y[len(y)-1]
		case a.Name == Color:
			same = nearlyEqual(x, y, sameColor)
		case slices.Contains(p.weighed, a):
			same = nearlyEqual(x, y, sameUV)
		default:
			same = slices.Equal(x, y)
		}
		if !same {
			return false
		}
	}
	return true
}

func nearlyEqual(x, y []float32, tolerance float32) bool {
	for k := range x {
		if d := x[k] - y[k]; d > tolerance || d < -tolerance {
			return false
		}
	}
	return true
}

// read fills a wedge's values.
func (src *source) read(draft draftWedge, values []float32) {
	i, v := src.primitiveOf(draft.origin)
	p := &src.primitives[i]
	for g, group := range src.layout {
		to := values[group.at : group.at+group.width]
		if group.name == Normal && p.faceted {
			n := draft.normal.Unit()
			to[0], to[1], to[2] = n.X, n.Y, n.Z
		} else if a := p.weighed[g]; a != nil {
			copy(to, a.At(v))
		}
		for k := range to {
			to[k] *= p.weights[g]
		}
	}
}
