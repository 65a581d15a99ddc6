package layers

import (
	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// layerCosine is how near parallel two source faces must be to count as layers.
	layerCosine = 0.8
	// inset is how far from a corner of an overlap toward its middle the sources are asked about it.
	inset = 0.05
)

// A verdict is what the sources say of a pair.
type verdict struct {
	// sourceGap is how far in front of the own face the other lay, or 0 if they coincide or it is not known.
	sourceGap float32
	// strayed is how far the two faces are from their sources, together.
	strayed float32
	// silent is set if a source is missing there.
	silent bool
	// crossed holds the gaps that were found on each side, if the sources cross.
	crossed span
}

func (v verdict) crossing() bool { return v.crossed.bothSides() }

// A span holds the least and the most of some gaps and 0.
type span struct{ least, most float32 }

func (s span) with(gaps ...float32) span {
	for _, gap := range gaps {
		s = span{min(s.least, gap), max(s.most, gap)}
	}
	return s
}

func (s span) bothSides() bool { return s.least < 0 && s.most > 0 }

// A probe is one task's scratch space for asking the sources.
type probe struct {
	*memory
	// box holds every place that this round asks about.
	box mesh.Box
	// guesses are the source faces last found on each side.
	guesses [2]uint32
}

// judge asks the sources in the middle of a pair's overlap and, if the pair is out of that order, where it is most so.
func (b *probe) judge(p *pair) verdict {
	var o overlap
	b.overlap(p, &o)
	middle := o.middle()
	v := b.ask(p, &middle)
	if v.sourceGap == 0 || v.sourceGap > 0 && p.low > 0 || v.sourceGap < 0 && p.high < 0 {
		return v
	}
	worst, best := o.extremes()
	if v.sourceGap < 0 {
		worst = best
	}
	near := worst.toward(&middle, inset)
	there := b.ask(p, &near)
	if there.sourceGap*v.sourceGap < 0 {
		return verdict{crossed: span{}.with(v.sourceGap, there.sourceGap), strayed: max(v.strayed, there.strayed)}
	}
	if there.sourceGap != 0 {
		v.strayed = max(v.strayed, there.strayed)
	}
	return v
}

// ask finds where the line through a spot meets the source of each face.
func (b *probe) ask(p *pair, at *spot) verdict {
	x, y, z := b.corners(p.own)
	from := x.Add(y.Sub(x).Scale(at.own.Y)).Add(z.Sub(x).Scale(at.own.Z))
	starts := [2]mesh.Vec3{from, from.Add(p.axis.Scale(at.gap))}
	var trees [2]*bvh.Tree
	var lines [2]bvh.Line
	var heights [2]float64
	var normals [2]mesh.Vec3
	var distances [2]float32
	for side, face := range [2]uint32{p.own, p.other} {
		f := &b.faces[face]
		layer := &b.layers[f.layer]
		source, tree := b.origins[layer.sheet]()[layer.shell].within(b.box)
		facing := sign(f.normal.Dot(p.axis))
		line := bvh.Line{Origin: starts[side], Direction: p.axis.Scale(facing), Behind: f.stray, Ahead: f.stray}
		hit, found := tree.Cross(line, min(b.guesses[side], uint32(source.faces()-1)))
		if !found {
			return verdict{silent: true}
		}
		b.guesses[side] = hit.Face
		trees[side], lines[side] = tree, line
		heights[side] = source.height(hit.Face, from, p.axis)
		normals[side] = source.cross(hit.Face).Unit().Scale(facing)
		distances[side] = abs(hit.Distance)
	}
	gap := float32(heights[1] - heights[0])
	if normals[0].Dot(normals[1]) < layerCosine || !(abs(gap) > roundingShare) {
		return verdict{}
	}
	// A line that passes the rim of a face's source may meet another part of it, further off.
	for side := 0; side < 2 && gap*at.gap < 0; side++ {
		_, nearer := trees[side].Nearest(starts[side], lines[side].Direction, distances[side]/2-clearanceShare)
		if nearer && distances[side] > 2*clearanceShare {
			return verdict{silent: true}
		}
	}
	return verdict{sourceGap: gap, strayed: distances[0] + distances[1]}
}
