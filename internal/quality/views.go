package quality

import (
	"github.com/voxkiln/voxkiln/internal/parallel"
	"github.com/voxkiln/voxkiln/internal/render"
	"github.com/voxkiln/voxkiln/internal/shade"
	"github.com/voxkiln/voxkiln/internal/srgb"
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
	// lit is over the ground, and base is that of the covered samples, in levels of sRGB.
	lit, base [3]float32
	// covered and inside count samples.
	covered, inside uint8
}

// A shot is one view of a model.
type shot struct {
	pixels []pixel
	points []mesh.Vec3
}

func shoot(m *shade.Model, sphere render.Sphere) []*shot {
	shots, directions := make([]*shot, views), render.Directions(views)
	parallel.With(views, func() *render.Frame { return render.NewFrame(2 * side) }, func(f *render.Frame, view int) {
		f.Draw(m, sphere.From(directions[view]))
		s := &shot{pixels: make([]pixel, side*side)}
		for i := range s.pixels {
			first := 2 * (i/side*f.Side + i%side)
			s.pixels[i].gather(f, [samples]int{first, first + 1, first + f.Side, first + f.Side + 1})
			if i%pointSpacing == 0 && i/side%pointSpacing == 0 && f.Faces[first] != render.NoFace {
				s.points = append(s.points, f.Point(first))
			}
		}
		shots[view] = s
	})
	return shots
}

func (p *pixel) gather(f *render.Frame, at [samples]int) {
	var lit, base mesh.Vec3
	for _, sample := range at {
		if f.Inside(sample) {
			p.inside++
		}
		if f.Faces[sample] != render.NoFace {
			l, b := f.Shade(sample)
			lit, base, p.covered = lit.Add(l), base.Add(b), p.covered+1
		}
	}
	p.lit = [3]float32{ground, ground, ground}
	if n := float32(p.covered); n > 0 {
		for k, sums := range [3][2]float32{{lit.X, base.X}, {lit.Y, base.Y}, {lit.Z, base.Z}} {
			p.lit[k] += (float32(srgb.Encode(sums[0]/n)) - ground) * n / samples
			p.base[k] = float32(srgb.Encode(sums[1] / n))
		}
	}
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
		difference [3]float64
		pixels     float64
	}
	var squares [side * side / blur / blur]square
	open := openGround(source, result)
	for i := range source.pixels {
		a, b := &source.pixels[i], &result.pixels[i]
		if a.covered == 0 && b.covered == 0 {
			continue
		}
		t.outline.add(float64(max(a.covered, b.covered)-min(a.covered, b.covered)), float64(max(a.covered, b.covered)))
		both := a.covered == samples && b.covered == samples
		sq := &squares[i/side/blur*(side/blur)+i%side/blur]
		for k := range 3 {
			d := float64(a.lit[k] - b.lit[k])
			if t.lit.add(d*d, 1); both {
				sq.difference[k] += float64(a.base[k] - b.base[k])
			}
		}
		if both {
			sq.pixels++
		}
		if a.covered == samples && a.inside == 0 {
			through := b.inside
			if !open[i] {
				through = max(through, samples-b.covered)
			}
			t.holes.add(float64(through), samples)
		}
	}
	for _, sq := range &squares {
		for k := 0; k < 3 && sq.pixels > 0; k++ {
			t.colour.add(sq.difference[k]*sq.difference[k]/sq.pixels, sq.pixels)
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
		if open[i] = source.pixels[i].covered < samples; open[i] && result.pixels[i].covered < samples {
			pending = append(pending, i)
		}
	}
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, step := range [...]int{-side - 1, -side, -side + 1, -1, 1, side - 1, side, side + 1} {
			if i := at + step; i >= 0 && i < len(open) && !open[i] && result.pixels[i].covered < samples {
				open[i], pending = true, append(pending, i)
			}
		}
	}
	return open
}
