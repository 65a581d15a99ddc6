package texbake

import (
	"context"
	"errors"
	"image"
	"math"
	"sync"

	"github.com/voxkiln/voxkiln/internal/bvh"
	"github.com/voxkiln/voxkiln/internal/parallel"
	"github.com/voxkiln/voxkiln/internal/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

const uvName = "TEXCOORD_0"

// A Map is one of the images that a bake makes.
type Map int

// The maps. Surface holds occlusion, roughness and metalness, in glTF's order.
const (
	Base Map = iota
	Normal
	Surface
	Emissive
	Maps
)

// Content says how the map's numbers are stored.
func (m Map) Content() shade.Content {
	if m == Base || m == Emissive {
		return shade.Opaque
	}
	return shade.Data
}

// A Range is the lowest and highest that each channel of each map takes.
type Range [Maps][4][2]float32

// Baked is the outcome for one size of atlas.
type Baked struct {
	// Meshes are the targets', with normals, tangents and TEXCOORD_0.
	Meshes []*mesh.Mesh
	// Ranges are by target.
	Ranges []Range

	images  [Maps]*image.NRGBA
	covered []bool
}

// ErrCrowded says that the charts are too many for the size of the atlas.
var ErrCrowded = errors.New("texbake: the charts do not fit")

// margin is how far beyond its faces a chart is baked, in texels, so that filtering finds true values.
const margin = 1.25

// A facet is a face in the atlas.
type facet struct {
	target  int
	corners []uint32
	// origin, ab and ac are in texels, with no Z.
	origin, ab, ac mesh.Vec3
	// reach is how far from the face its source is looked for.
	reach float32
}

// weights returns where a place in the atlas lies in the face's plane.
func (f *facet) weights(x, y float32) (u, v float32) {
	x, y = x-f.origin.X, y-f.origin.Y
	area := f.ab.X*f.ac.Y - f.ab.Y*f.ac.X
	return (x*f.ac.Y - y*f.ac.X) / area, (y*f.ab.X - x*f.ab.Y) / area
}

// Bake fills maps of side x side texels, each texel from samples x samples points.
func (u *Unwrapped) Bake(ctx context.Context, side, samples int) (*Baked, error) {
	layout, fits := u.atlas.Pack(side, min(max(float64(side)/256, 2*margin), 6))
	if !fits {
		return nil, ErrCrowded
	}
	b := &Baked{covered: make([]bool, side*side), Ranges: make([]Range, len(u.targets))}
	for i := range b.images {
		b.images[i] = image.NewNRGBA(image.Rect(0, 0, side, side))
	}
	var facets []facet
	for i, m := range u.meshes {
		b.Meshes, b.Ranges[i] = append(b.Meshes, mapped(m, layout.UVs[len(facets):])), emptyRange()
		facets = appendFacets(facets, i, m, layout.UVs[len(facets):], float32(side))
	}
	owners := assign(facets, side)

	var merging sync.Mutex
	parallel.Ranges(side, 8, func(top, bottom int) {
		s := sampler{Unwrapped: u, samples: samples, target: -1}
		ranges := map[int]*Range{}
		var seen *Range
		for at := top * side; at < bottom*side && (at%side != 0 || ctx.Err() == nil); at++ {
			if owners[at] < 0 {
				continue
			}
			f := &facets[owners[at]]
			if f.target != s.target {
				if s.aim(f.target, b.Meshes[f.target]); ranges[f.target] == nil {
					ranges[f.target] = new(emptyRange())
				}
				seen = ranges[f.target]
			}
			b.store(at, s.texel(f, float32(at%side), float32(at/side)), seen)
		}
		merging.Lock()
		defer merging.Unlock()
		for target, r := range ranges {
			b.Ranges[target].Include(r)
		}
	})
	return b, ctx.Err()
}

func appendFacets(facets []facet, target int, m *mesh.Mesh, uvs [][3][2]float32, side float32) []facet {
	first, total := len(facets), float32(0)
	for i, uv := range uvs[:m.Triangles()] {
		at := func(k int) mesh.Vec3 { return mesh.Vec3{X: side * uv[k][0], Y: side * uv[k][1]} }
		c := m.Indices[3*i:][:3]
		area := m.Positions[c[1]].Sub(m.Positions[c[0]]).Cross(m.Positions[c[2]].Sub(m.Positions[c[0]])).Len()
		facets, total = append(facets, facet{target: target, corners: c, origin: at(0), ab: at(1).Sub(at(0)), ac: at(2).Sub(at(0))}), total+area
	}
	for i := first; i < len(facets); i++ {
		facets[i].reach = 0.7 * float32(math.Sqrt(float64(total)/float64(m.Triangles())))
	}
	return facets
}

// assign gives each texel within the margin of a face to the nearest one, and -1 to the rest.
func assign(facets []facet, side int) []int32 {
	owners, distances := make([]int32, side*side), make([]float32, side*side)
	for i := range owners {
		owners[i], distances[i] = -1, margin*margin
	}
	span := func(at, b, c float32) (from, to int) {
		return max(0, int(at+min(0, b, c)-margin)), min(side, int(at+max(0, b, c)+margin)+1)
	}
	const band = 64
	parallel.Ranges(side, band, func(lo, hi int) {
		for i := range facets {
			f := &facets[i]
			top, bottom := span(f.origin.Y, f.ab.Y, f.ac.Y)
			left, right := span(f.origin.X, f.ab.X, f.ac.X)
			for y := max(top, lo); y < min(bottom, hi); y++ {
				for x := left; x < right; x++ {
					at, p := y*side+x, mesh.Vec3{X: float32(x) + 0.5, Y: float32(y) + 0.5}
					if distances[at] == 0 {
						continue
					}
					var d2 float32
					if u, v := f.weights(p.X, p.Y); !(u >= 0 && v >= 0 && u+v <= 1) {
						_, _, d2 = bvh.Closest(p.Sub(f.origin), f.ab, f.ac)
					}
					if d2 < distances[at] {
						owners[at], distances[at] = int32(i), d2
					}
				}
			}
		}
	})
	return owners
}

func (b *Baked) store(at int, values *texel, seen *Range) {
	b.covered[at] = true
	for m := range Maps {
		pixel := b.images[m].Pix[4*at:][:4]
		for k, x := range &values[m] {
			if r := &seen[m][k]; x < r[0] || x > r[1] {
				r[0], r[1] = min(r[0], x), max(r[1], x)
			}
			if k < 3 {
				pixel[k] = m.Content().Encode(x)
			}
		}
		pixel[3] = shade.Data.Encode(values[m][3])
	}
}

func emptyRange() (r Range) {
	for i := range 4 * int(Maps) {
		r[i/4][i%4] = [2]float32{math.MaxFloat32, -math.MaxFloat32}
	}
	return r
}

// Include widens r to hold another range.
func (r *Range) Include(other *Range) {
	for i := range 4 * int(Maps) {
		mine, theirs := &r[i/4][i%4], other[i/4][i%4]
		mine[0], mine[1] = min(mine[0], theirs[0]), max(mine[1], theirs[1])
	}
}

// Varies reports whether any of some channels of a map changes by enough to see.
func (r *Range) Varies(m Map, channels ...int) bool {
	for _, k := range channels {
		if int(m.Content().Encode(r[m][k][1]))-int(m.Content().Encode(r[m][k][0])) > 2 {
			return true
		}
	}
	return false
}

// Middle returns the middle of a channel's range.
func (r *Range) Middle(m Map, channel int) float32 {
	return min(max((r[m][channel][0]+r[m][channel][1])/2, 0), 1)
}
