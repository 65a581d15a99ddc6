package shade

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/base/srgb"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// VertexColors returns a new COLOR_0 for p that stands in for its texture: the
// base-colour texture times the old COLOR_0, without the material's factor. It
// is four wide when some alpha is under 1, of which a texture's counts only if the
// material shows it, and otherwise three. With neither a texture nor colours it is white.
//
// Reading the texture at each vertex would alias, and would catch the gutter at
// the edge of every UV island. So each triangle gets the linear gradient that
// best fits the texels inside it, and a vertex takes the mean of its triangles'
// gradients by area. Smooth gradients come through exactly, and detail finer
// than the mesh averages out. Vertices at one place whose colours come out
// alike share one, so that they weld once the UVs are gone.
func VertexColors(p *scene.Primitive, images *Images) (*mesh.Attribute, error) {
	s, err := NewSurface(p, images)
	if err != nil {
		return nil, err
	}
	positions := p.Geometry.Positions
	sums := make([]weighted, len(positions))
	if s.texture != nil && p.Topology == scene.Triangles {
		s.gather(positions, sums)
		closeSeams(positions, sums)
	}

	colors := make([]Color, len(positions))
	width := 3
	for v := range uint32(len(colors)) {
		c := white
		if sums[v].weight > 0 {
			c = sums[v].mean
		} else if s.texture != nil { // a point, a line's end, or a vertex with no area
			c = s.texture.at(s.spot(v))
		}
		if s.opaque { // The vertices' own alpha stays, as a game may read it.
			c.A = 1
		}
		if s.colors != nil {
			c = c.mul(colorOf(s.colors, v))
		}
		colors[v] = c.upper(Color{}).lower(white)
		if c.A < 1 {
			width = 4
		}
	}
	out := &mesh.Attribute{Name: mesh.Color, Width: width, Values: make([]float32, 0, width*len(colors))}
	for _, c := range colors {
		out.Values = append(out.Values, []float32{c.R, c.G, c.B, c.A}[:width]...)
	}
	return out, nil
}

// weighted is a running mean, which keeps a flat colour exact.
type weighted struct {
	mean   Color
	weight float64
}

func (w *weighted) add(c Color, weight float64) {
	if weight > 0 && !math.IsInf(weight, 0) {
		w.weight += weight
		w.mean = w.mean.mix(c, float32(weight/w.weight))
	}
}

// gather adds each triangle's gradient to its corners: fitted in parallel, a
// batch at a time, and added in order.
func (s *Surface) gather(positions []mesh.Vec3, sums []weighted) {
	const batch, each, sampleBudget, fewest = 1 << 15, 256, 1 << 23, 12
	triangles := len(s.indices) / 3
	samples := min(max(sampleBudget/max(triangles, 1), fewest), maxSamples)
	fits := make([][3]Color, min(batch, triangles))
	for first := 0; first < triangles; first += batch {
		n := min(batch, triangles-first)
		parallel.With(parallel.Count(n, each), func() *Looks { return new(Looks) }, func(scratch *Looks, part int) {
			for i := part * each; i < min(n, (part+1)*each); i++ {
				fits[i] = s.fit(scratch, first+i, samples)
			}
		})
		for i, fit := range fits[:n] {
			corners := s.indices[3*(first+i):][:3]
			a, b, c := positions[corners[0]], positions[corners[1]], positions[corners[2]]
			area := float64(b.Sub(a).Cross(c.Sub(a)).Len())
			for k, v := range corners {
				sums[v].add(fit[k], area)
			}
		}
	}
}

// closeSeams gives one mean to the vertices at a place whose colours are alike.
// Those that differ more meet at a painted edge, which stays sharp.
func closeSeams(positions []mesh.Vec3, sums []weighted) {
	const maxGroups = 8 // at one place, to bound the search
	type group struct {
		weighted
		// previous is one more than the number of the group before it at its place.
		previous int32
	}
	var groups []group
	last := make(map[mesh.Vec3]int32, len(positions))
	groupOf := make([]int32, len(positions))
	for v, at := range positions {
		if sums[v].weight == 0 {
			continue
		}
		head := last[at]
		for g, tries := head, 0; g != 0 && tries < maxGroups; g, tries = groups[g-1].previous, tries+1 {
			if alike(groups[g-1].mean, sums[v].mean) {
				groups[g-1].add(sums[v].mean, sums[v].weight)
				groupOf[v] = g
				break
			}
		}
		if groupOf[v] == 0 {
			groups = append(groups, group{sums[v], head})
			groupOf[v] = int32(len(groups))
			last[at] = int32(len(groups))
		}
	}
	for v, g := range groupOf {
		if g != 0 {
			sums[v] = groups[g-1].weighted
		}
	}
}

func alike(a, b Color) bool {
	const levels = 12 // of 255
	near := func(x, y float32) bool {
		d := int(srgb.Encode(x)) - int(srgb.Encode(y))
		return max(d, -d) <= levels
	}
	return near(a.R, b.R) && near(a.G, b.G) && near(a.B, b.B) && max(a.A-b.A, b.A-a.A) <= levels/255.0
}
