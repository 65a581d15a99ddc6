package turntable

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// halfLine is half the width of an edge, in samples.
const halfLine = 0.6

// A paint fills a row of quads of a frame.
type paint func(f *render.Frame, y int, row []render.Quad)

// byPixel paints each covered pixel with its own colour, in linear light.
func byPixel(colour func(f *render.Frame, pixel int) mesh.Vec3) paint {
	const samples = render.Samples
	return func(f *render.Frame, y int, row []render.Quad) {
		clear(row)
		for pixel := samples * y * f.Side; pixel < samples*(y+1)*f.Side; pixel++ {
			if f.Faces[pixel] != render.NoFace {
				q := &row[pixel%f.Side/samples]
				q.Lit = q.Lit.Add(colour(f, pixel))
				q.Covered++
			}
		}
	}
}

// wireframe colours a pixel with the edges of the faces, on clay.
func wireframe(f *render.Frame, pixel int) mesh.Vec3 {
	if f.EdgeDistance(pixel) < halfLine {
		return mesh.Vec3{X: 0.02, Y: 0.025, Z: 0.04}
	}
	return mesh.Vec3{X: 0.72, Y: 0.75, Z: 0.8}.Scale(f.Clay(pixel))
}

// clay colours a pixel as plain white.
func clay(f *render.Frame, pixel int) mesh.Vec3 {
	return mesh.Vec3{X: 1, Y: 1, Z: 1}.Scale(f.Clay(pixel))
}

// opened is the lit view of a cut, in which what was cut open is brick red, and hatched.
func opened(f *render.Frame, y int, row []render.Quad) {
	const samples, hatchSpacing, hatchWidth = render.Samples, 14, 3
	f.Shade(y, row)
	for x := range row {
		q := &row[x]
		lit := q.Lit.Scale(1 / max(q.Covered, 1))
		for i := range samples * samples {
			across, down := samples*x+i%samples, samples*y+i/samples
			pixel := down*f.Side + across
			if f.Faces[pixel] == render.NoFace || !f.Opened(pixel) {
				continue
			}
			brick := mesh.Vec3{X: 0.5, Y: 0.2, Z: 0.16}.Scale(f.Clay(pixel))
			if (across+down)%hatchSpacing < hatchWidth {
				brick = brick.Scale(0.5)
			}
			q.Lit = q.Lit.Sub(lit).Add(brick)
		}
	}
}

// shapes paints each piece of a model in a hue of its own, with its edges darker.
func shapes(m *shade.Model) paint {
	hues := map[*shade.Piece]mesh.Vec3{}
	for i := range m.Pieces {
		channel := func(third float64) float32 {
			level := 0.6 + 0.38*math.Cos(2*math.Pi*(0.4+float64(i)/math.Phi-third/3))
			return float32(level * level)
		}
		hues[&m.Pieces[i]] = mesh.Vec3{X: channel(0), Y: channel(1), Z: channel(2)}
	}
	return byPixel(func(f *render.Frame, pixel int) mesh.Vec3 {
		colour := hues[m.PieceOf(f.Faces[pixel])].Scale(0.25 + 0.75*f.Clay(pixel))
		if f.EdgeDistance(pixel) < halfLine {
			return colour.Scale(0.3)
		}
		return colour
	})
}

// heatScale returns a round percentage of the diagonal, some way over the mean gap.
func heatScale(q *voxkilnv1.Quality) float64 {
	if q == nil {
		return 2
	}
	steps := []float64{0.1, 0.2, 0.5, 1, 2, 5}
	at, _ := slices.BinarySearch(steps[:len(steps)-1], 6*q.MeanGapPercent)
	return steps[at]
}

// heat paints by the distance to the source: blue for none, through yellow, to red at a share of its diagonal.
func heat(source *shade.Model, share float32) paint {
	ramp := [...]mesh.Vec3{{X: 0.04, Y: 0.16, Z: 0.7}, {X: 0.95, Y: 0.8, Z: 0.1}, {X: 0.8, Y: 0.02, Z: 0.02}}
	reach := share * source.Bounds().Size().Len()
	return byPixel(func(f *render.Frame, pixel int) mesh.Vec3 {
		along := float32(2)
		if hit, found := source.Forest().Nearest(f.Point(pixel), reach, render.NoFace); found {
			along = 2 * hit.Distance / reach
		}
		from := min(1, int(along))
		along -= float32(from)
		if from == 0 {
			along *= along // Linear light would show the least error as yellow.
		}
		return ramp[from].Scale(1 - along).Add(ramp[from+1].Scale(along)).Scale(0.3 + 0.7*f.Clay(pixel))
	})
}
