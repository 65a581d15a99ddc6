package quality

import (
	"github.com/voxkiln/voxkiln/internal/base/srgb"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	views = 9
	// A view has side x side pixels, each of 2 x 2 samples.
	side, samples = 240, 4
	// pointSpacing is the pixels between the points whose distances are measured.
	pointSpacing = 4
	// blur is the side of the squares of pixels whose mean colours are compared.
	blur = 6
	// ground is the sRGB level behind the model.
	ground = 128
)

type pixel struct {
	// lit and base are the colours of the covered samples, in sRGB.
	lit, base [3]uint8
	// covered and inside count samples.
	covered, inside uint8
}

// over returns a channel of the lit colour over the ground, less the ground, summed over the samples.
func (p *pixel) over(channel int) int { return (int(p.lit[channel]) - ground) * int(p.covered) }

// A shot is one view of a model.
type shot struct {
	pixels []pixel
	probes []probe
}

// A probe is what one of a grid of pixels shows, if anything.
type probe struct {
	face uint32
	at   mesh.Vec3
}

func newFrame() *render.Frame { return render.NewInspection(2 * side) }

// shoot calls pause before each row.
func shoot(f *render.Frame, m *shade.Model, camera render.Camera, pause func()) *shot {
	f.Draw(m, camera)
	s := &shot{pixels: make([]pixel, side*side), probes: make([]probe, 0, side*side/pointSpacing/pointSpacing)}
	var quads [side]render.Quad
	var inside [side]uint8
	for y := range side {
		pause()
		f.Shade(y, quads[:])
		f.Inside(y, inside[:])
		for x := range quads {
			p, q := &s.pixels[y*side+x], &quads[x]
			p.inside = inside[x]
			if q.Covered > 0 {
				share := 1 / q.Covered
				encode(&p.lit, q.Lit.Scale(share))
				encode(&p.base, q.Base.Scale(share))
				p.covered = uint8(q.Covered)
			}
		}
		for x := 0; y%pointSpacing == 0 && x < side; x += pointSpacing {
			first := 2 * (y*f.Side + x)
			p := probe{face: f.Faces[first]}
			if p.face != render.NoFace {
				p.at = f.Point(first)
			}
			s.probes = append(s.probes, p)
		}
	}
	return s
}

func encode(to *[3]uint8, c mesh.Vec3) {
	to[0], to[1], to[2] = srgb.Encode(c.X), srgb.Encode(c.Y), srgb.Encode(c.Z)
}

type tally struct{ lit, colour, outline, holes mean }

func (t *tally) add(other tally) {
	t.lit.add(other.lit.sum, other.lit.weight)
	t.colour.add(other.colour.sum, other.colour.weight)
	t.outline.add(other.outline.sum, other.outline.weight)
	t.holes.add(other.holes.sum, other.holes.weight)
}

func compare(source, result *shot) (t tally) {
	type square struct {
		difference [3]int
		pixels     int
	}
	var (
		squares                                     [side * side / blur / blur]square
		lit, pixels, outline, covered, holes, solid int
	)
	open := openGround(source, result)
	for i := range source.pixels {
		a, b := &source.pixels[i], &result.pixels[i]
		if a.covered == 0 && b.covered == 0 {
			continue
		}
		pixels++
		covered += int(max(a.covered, b.covered))
		outline += int(max(a.covered, b.covered) - min(a.covered, b.covered))
		for k := range 3 {
			d := a.over(k) - b.over(k)
			lit += d * d
		}
		if a.covered == samples && b.covered == samples {
			sq := &squares[i/side/blur*(side/blur)+i%side/blur]
			for k := range 3 {
				sq.difference[k] += int(a.base[k]) - int(b.base[k])
			}
			sq.pixels++
		}
		if a.covered == samples && a.inside == 0 {
			through := b.inside
			if !open[i] {
				through = max(through, samples-b.covered)
			}
			holes += int(through)
			solid += samples
		}
	}
	t.lit.add(float64(lit)/(samples*samples), float64(3*pixels))
	t.outline.add(float64(outline), float64(covered))
	t.holes.add(float64(holes), float64(solid))
	for _, sq := range &squares {
		for k := 0; k < 3 && sq.pixels > 0; k++ {
			t.colour.add(float64(sq.difference[k]*sq.difference[k])/float64(sq.pixels), float64(sq.pixels))
		}
	}
	return t
}

// openGround marks where the result shows ground that joins ground of the
// source. There its outline has only moved; any other ground is seen through a hole.
func openGround(source, result *shot) []bool {
	open := make([]bool, side*side)
	var pending []int
	for i := range open {
		open[i] = source.pixels[i].covered < samples
	}
	neighbours := [...]int{-side - 1, -side, -side + 1, -1, 1, side - 1, side, side + 1}
	// Few pixels are ground in the result alone, so the search starts from those.
	for at := range open {
		if open[at] || result.pixels[at].covered == samples {
			continue
		}
		for _, step := range neighbours {
			if i := at + step; i >= 0 && i < len(open) && open[i] && result.pixels[i].covered < samples {
				open[at] = true
				pending = append(pending, at)
				break
			}
		}
	}
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, step := range neighbours {
			if i := at + step; i >= 0 && i < len(open) && !open[i] && result.pixels[i].covered < samples {
				open[i] = true
				pending = append(pending, i)
			}
		}
	}
	return open
}
