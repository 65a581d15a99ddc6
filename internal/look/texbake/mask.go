package texbake

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/mesh"
)

// A Mask cuts away some of a target, whose source is opaque. Either every target of an atlas has one, or none has.
type Mask struct {
	// Alpha returns that of a point of a face. Where it is 0, no look is found.
	Alpha func(face int, at mesh.Vec3) float32
	// Reach is how far from the faces the source is looked for.
	Reach float32
}

// expect readies a bake for the masks of its targets, if they have any.
func (b *baker) expect(masks []*Mask) {
	if masks != nil {
		b.alphas = make([]uint8, len(b.Seen))
	}
	for i, m := range masks {
		b.reaches[i], b.Ranges[i][Base][3] = m.Reach, [2]float32{0, 1}
	}
}

// mask notes the alpha of each texel of the band, and gives up those that are clear.
func (s *sampler) mask(masks []*Mask) {
	for y := s.top; y < s.bottom; y++ {
		row := s.row(y)
		for x, c := range row {
			if c.owner == unowned {
				continue
			}
			f := &s.facets[c.owner]
			alpha := masks[f.target].Alpha(int(c.owner)-s.firsts[f.target], f.position.at(c.u, c.v))
			s.alphas[y*s.side+x] = uint8(level(alpha))
			if alpha == 0 {
				row[x].owner = unowned
			}
		}
	}
}

// applyMask gives the filled base map its alpha. A mask needs a PNG, so it is rounded to take fewer bytes: by a little that
// does not show, and by more where it is clear, since only mipmaps use those colours.
func (b *Baked) applyMask(pix []uint8) {
	const shownStep, clearStep, alphaStep = 5, 17, 17
	round := func(level uint8, step int) uint8 { return uint8((int(level) + step/2) / step * step) }
	for at, alpha := range b.alphas {
		step := shownStep
		if b.Seen[at] == 0 {
			step = clearStep
		}
		p := pix[4*at:][:4]
		p[0], p[1], p[2], p[3] = round(p[0], step), round(p[1], step), round(p[2], step), round(alpha, alphaStep)
	}
}

// SeenIn is Seen for one map. A mask's clear texels count too, or an encoder might let them show.
func (b *Baked) SeenIn(m Map) []uint8 {
	if m != Base || b.alphas == nil {
		return b.Seen
	}
	seen := slices.Clone(b.Seen)
	for at := range seen {
		seen[at] = max(seen[at], imaging.FullySeen/4)
	}
	return seen
}
