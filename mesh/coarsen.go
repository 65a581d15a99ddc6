package mesh

import (
	"context"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// shortCut does what it can of a rough reduction without the reducer, and reports whether that is enough.
func (src *source) shortCut(ctx context.Context, parts []Part, faces int) (rest []Part, done bool) {
	before := drawnBy(parts)
	// A slight reduction would leave some flat faces flat and make others smooth, and a later one must keep the seams between them.
	if before <= thinAbove*faces && 10*src.flatFaces(parts) > before {
		return parts, true
	}
	if src.vertices() >= before { // Nearly all of them lie on seams.
		return parts, false
	}
	rest = src.thinned(ctx, parts, faces)
	if src.creased(rest) {
		rest = parts
	}
	return rest, drawnBy(rest) <= thinAbove*faces
}

// thinned returns the parts, thinned toward that many faces. It works on their vertices as they
// are, since those on a seam, whose fans are not closed, are just the ones that must stay.
func (src *source) thinned(ctx context.Context, parts []Part, faces int) []Part {
	positions := make([]Vec3, src.vertices())
	src.eachRun(func(p *primitive, first uint32, lo, hi int) {
		p.toWork.AppendPoints(positions[int(first)+lo:][:0], p.Positions[lo:hi])
	})
	ids, order := spatialOrder(positions)
	nodes := make([]node, len(ids))
	rings := make([]ring, len(ids))
	src.eachRun(func(p *primitive, first uint32, lo, hi int) {
		copies := uint32(parts[p.part].copies())
		held := p.Attribute(Tolerance) != nil
		var few [256]node
		for ; lo < hi; lo += len(few) {
			own := few[:min(len(few), hi-lo)]
			src.describe(p, lo, own)
			for i, id := range ids[int(first)+lo:][:len(own)] {
				nodes[id] = own[i]
				nodes[id].position = positions[int(first)+lo+i]
				if !held || own[i].reach > 0 {
					rings[id].copies = copies
				}
			}
		}
	})
	var corners [][3]uint32
	for i, p := range src.primitives {
		own := ids[src.start[i]:]
		done := len(corners)
		corners = slices.Grow(corners, p.Triangles())[:done+p.Triangles()]
		parallel.Ranges(p.Triangles(), runLength, func(lo, hi int) {
			for f := lo; f < hi; f++ {
				corners[done+f] = [3]uint32{own[p.Indices[3*f]], own[p.Indices[3*f+1]], own[p.Indices[3*f+2]]}
			}
		})
	}
	remap := newThinner(nodes, rings, corners).thin(ctx, faces)

	out := slices.Clone(parts)
	for i := range out {
		out[i].Primitives = nil
	}
	for i, p := range src.primitives {
		own := corners[:p.Triangles()]
		kept := 0
		for _, f := range own {
			a, b, c := remap[f[0]], remap[f[1]], remap[f[2]]
			own[kept] = [3]uint32{a, b, c}
			kept += int(min(a^b, b^c, c^a, 1))
		}
		m := p.Mesh
		corners = corners[len(own):]
		if kept < len(own) {
			m = p.withFaces(own[:kept], func(node uint32) uint32 { return order[node] - src.start[i] })
		}
		out[p.part].Primitives = append(out[p.part].Primitives, m)
	}
	return out
}

// describe sets the nodes of a primitive's vertices from first on, all but their positions.
func (src *source) describe(p *primitive, first int, nodes []node) {
	for i := range nodes {
		nodes[i] = node{importance: 1}
	}
	if a := p.Attribute(Importance); a != nil {
		for i, x := range a.Values[first:][:len(nodes)] {
			nodes[i].importance = x
		}
	}
	if a := p.Attribute(Tolerance); a != nil {
		for i, x := range a.Values[first:][:len(nodes)] {
			nodes[i].reach = thinReach * x * float32(src.scale)
		}
	}
	for g, group := range src.layout {
		a := p.weighed[g]
		for k := 0; a != nil && k < min(a.Width, group.width); k++ {
			values, width, weight := a.Values[first*a.Width+k:], a.Width, p.weights[g]
			for i := range nodes {
				nodes[i].fold(group.at+k, values[i*width]*weight)
			}
		}
	}
}

// withFaces returns the primitive with other faces, whose corners are nodes. They are put in
// the nodes' order, so that all later work on them stays in the cache.
func (p *primitive) withFaces(faces [][3]uint32, vertexOf func(node uint32) uint32) *Mesh {
	keys := make([]uint64, len(faces))
	for i, f := range faces {
		keys[i] = uint64(min(f[0], f[1], f[2]))<<38 | uint64(i)
	}
	m := &Mesh{Positions: p.Positions, Attributes: p.Attributes, Indices: make([]uint32, 0, 3*len(faces))}
	for _, key := range sortBits(keys, make([]uint64, len(keys)), 42) {
		f := &faces[uint32(key)]
		m.Indices = append(m.Indices, vertexOf(f[0]), vertexOf(f[1]), vertexOf(f[2]))
	}
	return m.renumber(firstUses(m))
}

// eachRun calls do on all cores, for runs of each primitive's vertices. first is the number of its first.
func (src *source) eachRun(do func(p *primitive, first uint32, lo, hi int)) {
	for i := range src.primitives {
		p := &src.primitives[i]
		parallel.Ranges(len(p.Positions), runLength, func(lo, hi int) { do(p, src.start[i], lo, hi) })
	}
}

// thin takes the surface toward that many faces, before the first pass.
func (r *reducer) thin(ctx context.Context, faces int) {
	nodes := make([]node, len(r.points))
	rings := make([]ring, len(r.points))
	corners := make([][3]uint32, len(r.faces))
	wedges := make([]uint32, len(r.points))
	parallel.Ranges(len(nodes), runLength/4, func(lo, hi int) {
		for p := lo; p < hi; p++ {
			nodes[p] = node{position: r.positions[p], importance: r.points[p].importance, reach: thinReach * r.points[p].tolerance}
			ring := r.ring(uint32(p))
			if len(ring) == 0 {
				continue
			}
			wedge := r.faces[ring[0].face()].wedge[ring[0].place()]
			copies := r.points[p].copies
			for _, c := range ring {
				if r.faces[c.face()].wedge[c.place()] != wedge || r.points[p].locked {
					copies = 0
				}
			}
			wedges[p] = wedge
			rings[p].copies = copies
			for channel, x := range r.value(wedge) {
				nodes[p].fold(channel, x)
			}
		}
	})
	for i := range corners {
		corners[i] = r.faces[i].point
	}
	r.remap = newThinner(nodes, rings, corners).thin(ctx, faces)
	for i := range r.faces {
		f := &r.faces[i]
		for k, p := range &f.point {
			if survivor := r.remap[p]; survivor != p {
				f.point[k] = survivor
				f.wedge[k] = wedges[survivor]
				r.points[survivor].touched = true
			}
		}
		if p := &f.point; p[0] == p[1] || p[1] == p[2] || p[2] == p[0] {
			r.drawn -= int(r.points[p[0]].copies)
			f.kill()
		}
	}
	r.wedgeRemap = resize(r.wedgeRemap, len(r.origins))
	r.compact()
}
