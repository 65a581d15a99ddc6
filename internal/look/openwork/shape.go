package openwork

import (
	"slices"

	"github.com/voxkiln/voxkiln/mesh"
)

// A spot is a place on a card, counted in its points.
type spot struct{ x, y float32 }

// A quad is the part of a card that is drawn. It is convex, and runs from the card's corner along its first row.
type quad [4]spot

// turn is positive if p is on the inner side of the line from a to b, by twice the area of the three.
func turn(a, b, p spot) float32 { return (b.x-a.x)*(p.y-a.y) - (b.y-a.y)*(p.x-a.x) }

func (q *quad) holds(p spot) bool {
	return min(turn(q[0], q[1], p), turn(q[1], q[2], p), turn(q[2], q[3], p), turn(q[3], q[0], p)) >= 0
}

func (q *quad) area() float32 { return (turn(q[0], q[1], q[2]) + turn(q[0], q[2], q[3])) / 2 }

func (q *quad) convex() bool {
	return min(turn(q[0], q[1], q[2]), turn(q[1], q[2], q[3]), turn(q[2], q[3], q[0]), turn(q[3], q[0], q[1])) > 0
}

func (c *card) whole() quad {
	right, bottom := float32(c.width-1), float32(c.height-1)
	return quad{{0, 0}, {right, 0}, {right, bottom}, {0, bottom}}
}

// outside returns how far beyond a box the corners of a quad are, in all.
func (c *card) outside(q quad, box mesh.Box) (distance float32) {
	for _, corner := range q {
		p := c.point(corner.x, corner.y)
		below, above := box.Min.Sub(p), p.Sub(box.Max)
		distance += max(below.X, below.Y, below.Z, above.X, above.Y, above.Z, 0)
	}
	return distance
}

// rims returns the clear points at both ends of what shows in each row and the rows beside it.
func (c *card) rims() (rims []spot) {
	for y := range c.height {
		left, right := c.width, -1
		for x, alpha := range c.alphas[y*c.width:][:c.width] {
			if alpha >= Cutoff {
				left, right = min(left, x-1), x+1
			}
		}
		for row := y - 1; right >= 0 && row <= y+1; row += 2 {
			rims = append(rims, spot{float32(left), float32(row)}, spot{float32(right), float32(row)})
		}
	}
	return rims
}

// tight returns a small quad around what shows of a card, which saves overdraw and texels, and keeps to a box as far as it can.
func (c *card) tight(box mesh.Box) quad {
	const outsidePrice, longestMove = 100, 16
	best, rims := c.whole(), c.rims()
	price := func(q quad) float32 { return q.area() + outsidePrice*c.outside(q, box) }
	for length := float32(longestMove); length >= 1; {
		before := best
		for i := range 4 * 9 {
			q := best
			q[i/9].x += length * float32(i%3-1)
			q[i/9].y += length * float32(i/3%3-1)
			if price(q) < price(best)-0.1 && q.convex() && !slices.ContainsFunc(rims, func(p spot) bool { return !q.holds(p) }) {
				best = q
			}
		}
		if best == before {
			length /= 2
		}
	}
	return best
}
