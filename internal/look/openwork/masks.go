package openwork

import (
	"context"
	"math"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/mesh"
)

// Cutoff is the alpha from which a card shows.
const Cutoff = 0.5

const (
	// doubt is a loss that every point has, so that one which hardly matters is clear.
	doubt = 0.005
	// A patch of under leastPatch points would be a speck in the air.
	leastPatch = 10
)

// rim is how far a mask may grow when it is cut again.
const rim = 2

// cut gives a tried card a point for each pixel, masks it and adds it to the pictures. It returns nil if none of it shows.
func (d *dealer) cut(tried card) *card {
	const spare = 4 // A leaf that only begins on the card may end on it too.
	c := &card{
		across: tried.across.Unit(), down: tried.down.Unit(),
		width: int(float32(tried.width)*trialSpacing) + 2*spare, height: int(float32(tried.height)*trialSpacing) + 2*spare,
	}
	c.corner = tried.middle().Sub(c.middle())
	return d.mask(c)
}

// mask returns the part of a card that shows, if any, which it adds to the pictures.
func (d *dealer) mask(c *card) *card {
	votes := blur(blur(d.vote(c, 1), 1), c.width)
	c.alphas = make([]float32, len(votes))
	for i, v := range votes {
		if x, y := i%c.width, i/c.width; min(x, y, c.width-1-x, c.height-1-y) > 0 {
			c.alphas[i] = v.gain / (v.gain + v.loss + doubt)
		}
	}
	c.clearSpecks()
	if c = c.trimmed(); c != nil {
		parallel.Ranges(views, 8, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				c.draw(&d.views[i])
			}
		})
	}
	return c
}

func blur(votes []vote, step int) []vote {
	blurred := make([]vote, len(votes))
	for i, v := range votes {
		before, after := votes[max(i-step, 0)], votes[min(i+step, len(votes)-1)]
		blurred[i] = vote{(before.gain + 4*v.gain + after.gain) / 6, (before.loss + 4*v.loss + after.loss) / 6}
	}
	return blurred
}

// clearSpecks clears the small patches, and every point that is not near another patch. The card's outermost points must be clear.
func (c *card) clearSpecks() {
	reached, near := make([]bool, len(c.alphas)), make([]bool, len(c.alphas))
	var specks []int
	for first, alpha := range c.alphas {
		if alpha < Cutoff || reached[first] {
			continue
		}
		patch := []int{first}
		reached[first] = true
		for i := 0; i < len(patch); i++ {
			for _, next := range [...]int{patch[i] - 1, patch[i] + 1, patch[i] - c.width, patch[i] + c.width} {
				if c.alphas[next] >= Cutoff && !reached[next] {
					reached[next] = true
					patch = append(patch, next)
				}
			}
		}
		if len(patch) < leastPatch {
			specks = append(specks, patch...)
			continue
		}
		for _, at := range patch {
			for i := range 9 {
				near[at+(i/3-1)*c.width+i%3-1] = true
			}
		}
	}
	for _, at := range specks {
		near[at] = false
	}
	for at := range near {
		if !near[at] {
			c.alphas[at] = 0
		}
	}
}

// trimmed returns the card without its clear rows and columns, or nil if it has no others.
func (c *card) trimmed() *card {
	left, top, right, bottom := c.width, c.height, 0, 0
	for i, alpha := range c.alphas {
		if x, y := i%c.width, i/c.width; alpha >= Cutoff {
			left, top, right, bottom = min(left, x-1), min(top, y-1), max(right, x+2), max(bottom, y+2)
		}
	}
	if right == 0 {
		return nil
	}
	t := &card{corner: c.point(float32(left), float32(top)), across: c.across, down: c.down, width: right - left, height: bottom - top}
	for y := top; y < bottom; y++ {
		t.alphas = append(t.alphas, c.alphas[y*c.width:][left:right]...)
	}
	return t
}

// alpha blends those of the points around a place, and is 0 off the card.
func (c *card) alpha(x, y float32) float32 {
	if !(x >= 0 && y >= 0 && x < float32(c.width-1) && y < float32(c.height-1)) {
		return 0
	}
	column, row := int(x), int(y)
	x, y = x-float32(column), y-float32(row)
	upper, lower := c.alphas[row*c.width+column:], c.alphas[(row+1)*c.width+column:]
	return (upper[0]*(1-x)+upper[1]*x)*(1-y) + (lower[0]*(1-x)+lower[1]*x)*y
}

// draw adds a card to what a view shows.
func (c *card) draw(v *view) {
	corner, across, down := v.project(c.corner), v.step(c.across), v.step(c.down)
	area := across.X*down.Y - across.Y*down.X
	if math.Abs(float64(area)) < 1e-3 {
		return
	}
	wide, high := across.Scale(float32(c.width)), down.Scale(float32(c.height))
	box := mesh.Bounds([]mesh.Vec3{corner, corner.Add(wide), corner.Add(high), corner.Add(wide).Add(high)})
	for row := max(int(box.Min.Y), 0); row <= min(int(box.Max.Y), side-1); row++ {
		for column := max(int(box.Min.X), 0); column <= min(int(box.Max.X), side-1); column++ {
			right, below := (float32(column)+0.5-corner.X)/area, (float32(row)+0.5-corner.Y)/area
			if x, y := right*down.Y-below*down.X, below*across.X-right*across.Y; c.alpha(x, y) >= Cutoff {
				pixel, own := row*side+column, depthOf(corner.Z+x*across.Z+y*down.Z)
				v.shown[pixel] = min(v.shown[pixel], own)
			}
		}
	}
}

// Cards are rectangles, each with CardFaces faces of Mesh.
type Cards struct {
	Mesh *mesh.Mesh
	// Pixel is the size of the finest detail in their masks.
	Pixel float32

	cards  []*card
	centre mesh.Vec3
}

// Alpha returns that of a point on one of the faces. It is 0 wherever nothing shows nearby.
func (c *Cards) Alpha(face int, at mesh.Vec3) float32 {
	own := c.cards[face/CardFaces]
	at = at.Sub(c.centre).Scale(1 / c.Pixel).Sub(own.corner)
	return own.alpha(at.Dot(own.across), at.Dot(own.down))
}

// Cut masks the cards afresh, to complete a mesh that has moved since they were dealt. It returns nil if none is left.
func (s *Study) Cut(ctx context.Context, m *mesh.Mesh) (*Cards, error) {
	d, err := s.newDealer(ctx, m)
	cards := &Cards{Mesh: &mesh.Mesh{}, Pixel: 1 / s.pixelsPerUnit(), centre: s.sphere.Centre}
	for i := 0; i < len(s.cards) && err == nil; i++ {
		old := s.cards[i]
		wider := &card{corner: old.point(-rim, -rim), across: old.across, down: old.down}
		wider.width, wider.height = old.width+2*rim, old.height+2*rim
		if c := d.mask(wider); c != nil {
			cards.add(c, s)
		}
		err = ctx.Err()
	}
	if err != nil || len(cards.cards) == 0 {
		return nil, err
	}
	return cards, nil
}

func (c *Cards) add(own *card, s *Study) {
	c.cards = append(c.cards, own)
	shape := own.tight(s.box)
	for _, corners := range [2][6]uint32{{0, 1, 2, 0, 2, 3}, {0, 2, 1, 0, 3, 2}} {
		for _, corner := range corners {
			c.Mesh.Indices = append(c.Mesh.Indices, uint32(len(c.Mesh.Positions))+corner)
		}
		for _, p := range shape {
			c.Mesh.Positions = append(c.Mesh.Positions, s.fromPixels(own.point(p.x, p.y)))
		}
	}
}
