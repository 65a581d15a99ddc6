package format

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/mesh"
)

// Polygons cuts faces into triangles, and reuses its memory from one to the next.
type Polygons struct {
	Findings *fault.Findings
	ring     []ringCorner
	// reflexes are the corners that were not convex at first. Only they can lie in an ear.
	reflexes []int
}

// A ringCorner is a corner in its polygon's plane, with the neighbours that it has left.
type ringCorner struct {
	x, y          float64
	before, after int
	reflex        bool
}

// Triangulate calls emit with three places in corners for each triangle of a
// polygon, which may be concave. It clips ears, and falls back on a fan where
// the outline crosses itself or would take too long.
func (p *Polygons) Triangulate(corners []mesh.Vec3, emit func(a, b, c int)) {
	if len(corners) == 3 {
		emit(0, 1, 2)
	}
	if len(corners) <= 3 {
		return
	}
	p.flatten(corners)
	const testsPerCorner = 4096
	at := 1
	left := len(corners)
	tests := testsPerCorner * len(corners)
	for tried, stale := 0, 0; left > 3 && tried < left && len(p.reflexes) > 0; {
		tests -= len(p.reflexes)
		if tests < 0 {
			p.Findings.Add(fault.ValuesRepaired,
				"a concave face of %d corners is too intricate to cut exactly, and may overlap itself; triangulate it before export",
				len(corners))
			break
		}
		a, c := p.ring[at].before, p.ring[at].after
		tried++
		if p.isEar(a, at, c) {
			emit(a, at, c)
			p.ring[a].after = c
			p.ring[c].before = a
			left--
			tried = 0
			for _, k := range [2]int{a, c} {
				if k := &p.ring[k]; k.reflex && turn(&p.ring[k.before], k, &p.ring[k.after]) > 0 {
					k.reflex = false
					stale++
				}
			}
			if 2*stale > len(p.reflexes) {
				p.reflexes = slices.DeleteFunc(p.reflexes, func(k int) bool { return !p.ring[k].reflex })
				stale = 0
			}
		}
		at = c
	}
	for first := p.ring[at].before; p.ring[at].after != first; at = p.ring[at].after {
		emit(first, at, p.ring[at].after)
	}
}

// flatten lays the corners on the plane of the two axes that show most of them, running anticlockwise.
func (p *Polygons) flatten(corners []mesh.Vec3) {
	from := func(i int) [3]float64 {
		d := corners[i].Sub(corners[0])
		return [3]float64{float64(d.X), float64(d.Y), float64(d.Z)}
	}
	var area [3]float64
	for i := 2; i < len(corners); i++ {
		a, b := from(i-1), from(i)
		area = [3]float64{area[0] + a[1]*b[2] - a[2]*b[1], area[1] + a[2]*b[0] - a[0]*b[2], area[2] + a[0]*b[1] - a[1]*b[0]}
	}
	facing := 0
	n := len(corners)
	for axis := range area {
		if math.Abs(area[axis]) > math.Abs(area[facing]) {
			facing = axis
		}
	}
	p.ring = slices.Grow(p.ring[:0], n)
	p.reflexes = p.reflexes[:0]
	for i := range corners {
		v := from(i)
		p.ring = append(p.ring, ringCorner{
			x:      v[(facing+1)%3],
			y:      v[(facing+2)%3] * math.Copysign(1, area[facing]),
			before: (i + n - 1) % n,
			after:  (i + 1) % n,
		})
	}
	for i := range p.ring {
		if k := &p.ring[i]; turn(&p.ring[k.before], k, &p.ring[k.after]) <= 0 {
			k.reflex = true
			p.reflexes = append(p.reflexes, i)
		}
	}
}

func turn(a, b, c *ringCorner) float64 { return (b.x-a.x)*(c.y-a.y) - (b.y-a.y)*(c.x-a.x) }

func (p *Polygons) isEar(before, at, after int) bool {
	a, b, c := &p.ring[before], &p.ring[at], &p.ring[after]
	return turn(a, b, c) > 0 && !slices.ContainsFunc(p.reflexes, func(i int) bool {
		k := &p.ring[i]
		on := func(corner *ringCorner) bool { return k.x == corner.x && k.y == corner.y }
		return k.reflex && turn(c, a, k) >= 0 && turn(a, b, k) >= 0 && turn(b, c, k) >= 0 && !on(a) && !on(b) && !on(c)
	})
}
