package texbake

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

const (
	// margin is how far beyond its faces a chart is baked, in texels, so that filtering finds true values.
	margin = 1.25
	// bandRows of the atlas are baked at a time.
	bandRows = 16
	unowned  = -1
)

// A cell gives a texel to the nearest face within the margin, and holds the nearest point of that face.
type cell struct {
	owner           int32
	u, v, distance2 float32
}

// A band is some rows of the atlas.
type band struct {
	side, top, bottom int
	cells             []cell
}

// byBand lists the faces that come near each band.
func byBand(facets []facet, side int) [][]int32 {
	lists := make([][]int32, parallel.Count(side, bandRows))
	for i := range facets {
		top, bottom := facets[i].rows(side)
		for at := top / bandRows; at*bandRows < bottom; at++ {
			lists[at] = append(lists[at], int32(i))
		}
	}
	return lists
}

func (b *band) row(y int) []cell { return b.cells[(y-b.top)*b.side:][:b.side] }

// assign fills the cells: first those inside a face, so that few are left to measure.
func (b *band) assign(facets []facet, near []int32) {
	for i := range b.cells {
		b.cells[i] = cell{owner: unowned, distance2: margin * margin}
	}
	for _, owner := range near {
		f := &facets[owner]
		b.scan(f, 0, func(cells []cell, p point) {
			for i := range cells {
				if u, v := f.weights(p); u >= 0 && v >= 0 && u+v <= 1 {
					cells[i] = cell{owner, u, v, 0}
				}
				p.x++
			}
		})
	}
	for _, owner := range near {
		f := &facets[owner]
		b.scan(f, margin, func(cells []cell, p point) {
			for i := range cells {
				if c := &cells[i]; c.distance2 > 0 {
					if u, v, d2 := f.onEdge(point{p.x + float32(i), p.y}); d2 < c.distance2 {
						*c = cell{owner, u, v, d2}
					}
				}
			}
		})
	}
}

// scan visits each row's cells that may be within a distance of a face, with the centre of the first.
func (b *band) scan(f *facet, within float32, visit func(cells []cell, first point)) {
	// A limit keeps x on one side of offset + slope*y, both counted from the face's origin.
	type limit struct{ offset, slope float32 }
	var lefts, rights [2]limit
	var l, r int
	leftmost, rightmost := min(0, f.ab.x, f.ac.x)-within, max(0, f.ab.x, f.ac.x)+within
	lefts[0].offset, lefts[1].offset, rights[0].offset, rights[1].offset = leftmost, leftmost, rightmost, rightmost
	// Each weight falls to 0 at an edge. Those that are nearly level limit nothing.
	for k, g := range [3]point{f.uSlope, f.vSlope, {-f.uSlope.x - f.vSlope.x, -f.uSlope.y - f.vSlope.y}} {
		length := float32(math.Sqrt(float64(g.dot(g))))
		edge := limit{-(float32(k/2) + (within+0.01)*length) / g.x, -g.y / g.x}
		if g.x > 0.01*length && l < 2 {
			lefts[l] = edge
			l++
		} else if g.x < -0.01*length && r < 2 {
			rights[r] = edge
			r++
		}
	}
	top, bottom := f.rows(b.side)
	for y := max(top, b.top); y < min(bottom, b.bottom); y++ {
		down := float32(y) + 0.5 - f.origin.y
		left := max(leftmost, lefts[0].offset+lefts[0].slope*down, lefts[1].offset+lefts[1].slope*down)
		right := min(rightmost, rights[0].offset+rights[0].slope*down, rights[1].offset+rights[1].slope*down)
		if from, to := max(0, int(f.origin.x+left+0.499)), min(b.side, int(f.origin.x+right+0.501)); left <= right && from < to {
			visit(b.row(y)[from:to], point{float32(from) + 0.5, float32(y) + 0.5})
		}
	}
}
