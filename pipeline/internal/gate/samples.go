package gate

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/srgb"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
)

// A surface is some faces, in place.
type surface struct {
	*shade.Model
	parts.Layout
	place parts.Place
	// seen is by face, or nil if all count.
	seen []float32
	// byShell lists each shell's faces, once they are needed.
	byShell [][]uint32
}

// shellUnit samples one of its shells. It returns nil if that cannot be seen.
func (s *surface) shellUnit(number uint32, samples int) *unit {
	if s.byShell == nil {
		s.sortByShell()
	}
	spots := s.spots(s.byShell[number], samples, s.Shells[number].Area)
	if len(spots) == 0 {
		return nil
	}
	return &unit{Extent: s.Shells[number], place: s.place, samples: s.samplesAt(spots, looksAt(s.Model, spots))}
}

func (s *surface) sortByShell() {
	s.byShell = make([][]uint32, len(s.Shells))
	sizes := make([]int, len(s.Shells))
	for f := 0; f < len(s.Indices); f += 3 {
		sizes[s.ShellOf[s.Indices[f]]]++
	}
	room := make([]uint32, s.Faces())
	for number, size := range sizes {
		s.byShell[number], room = room[:0:size], room[size:]
	}
	for face := range uint32(s.Faces()) {
		number := s.ShellOf[s.Indices[3*face]]
		s.byShell[number] = append(s.byShell[number], face)
	}
}

// A spot is a place on a face.
type spot struct {
	face uint32
	u, v float32
}

// spots spreads about count places evenly over faces of that area, or over all if faces is nil. It leaves out
// those that cannot be seen, and returns none if hardly any can, as another look might find none.
func (s *surface) spots(faces []uint32, count int, area float64) (spots []spot) {
	const leastSeen = 0.1
	areas, total := s.Areas, len(s.Areas)
	if faces != nil {
		total = len(faces)
	}
	due, perArea := 0.5, float64(count)/area
	for i := range total {
		face := uint32(i)
		if faces != nil {
			face = faces[i]
		}
		due += float64(areas[face]) * perArea
		for ; due >= 1; due-- {
			if s.seen == nil || s.seen[face] > 0 {
				u, v := shade.Spread(len(spots))
				spots = append(spots, spot{face, u, v})
			}
		}
	}
	if float64(len(spots)) < leastSeen*float64(count) {
		return nil
	}
	return slices.Clip(spots)
}

// A sample is a point of the source.
type sample struct {
	at, normal mesh.Vec3
	// colour is in sRGB levels of 255, and breadth is that of its shell.
	colour  mesh.Vec3
	breadth float32
	// enclosed is set by markEnclosed.
	enclosed bool
}

func (s *surface) samplesAt(spots []spot, looks []shade.Look) []sample {
	samples := make([]sample, len(spots))
	for i, at := range spots {
		f := s.Indices[3*at.face:]
		a := s.Positions[f[0]]
		samples[i] = sample{
			at: s.Point(at.face, at.u, at.v), normal: s.Positions[f[1]].Sub(a).Cross(s.Positions[f[2]].Sub(a)).Unit(),
			colour: levelsOf(looks[i].Base), breadth: float32(s.Shells[s.ShellOf[f[0]]].Breadth()),
		}
	}
	return samples
}

func levelsOf(c shade.Color) mesh.Vec3 {
	return mesh.Vec3{X: float32(srgb.Encode(c.R)), Y: float32(srgb.Encode(c.G)), Z: float32(srgb.Encode(c.B))}
}

// colourDifference is the root mean square difference of the channels.
func colourDifference(a, b mesh.Vec3) float64 { return float64(a.Sub(b).Len()) / math.Sqrt(3) }

func looksAt(m *shade.Model, spots []spot) []shade.Look {
	looks := make([]shade.Look, len(spots))
	for i, at := range spots {
		m.Look(at.face, at.u, at.v, &looks[i])
	}
	return looks
}

// colourSamples of each part give its mean colour.
const colourSamples = 256

// A meanColour sums the base colour of what shows, in light and in sRGB levels. Blurring a texture
// changes only the second, and a few bright texels that the samples miss change mostly the first.
type meanColour struct {
	light, levels mesh.Vec3
	weight        float32
}

func (c *meanColour) add(s *surface, area float64) {
	looks := looksAt(s.Model, s.spots(nil, colourSamples, area))
	for _, look := range looks {
		weight := look.Base.A * float32(area) / float32(len(looks))
		c.light = c.light.Add(mesh.Vec3{X: look.Base.R, Y: look.Base.G, Z: look.Base.B}.Scale(weight))
		c.levels = c.levels.Add(levelsOf(look.Base).Scale(weight))
		c.weight += weight
	}
}

// difference is in levels of 255, by whichever mean is nearer.
func (c *meanColour) difference(other *meanColour) float64 {
	if c.weight == 0 || other.weight == 0 {
		return 0
	}
	inLight := func(c *meanColour) mesh.Vec3 {
		mean := c.light.Scale(1 / c.weight)
		return levelsOf(shade.Color{R: mean.X, G: mean.Y, B: mean.Z})
	}
	inLevels := colourDifference(c.levels.Scale(1/c.weight), other.levels.Scale(1/other.weight))
	return math.Round(min(colourDifference(inLight(c), inLight(other)), inLevels))
}
