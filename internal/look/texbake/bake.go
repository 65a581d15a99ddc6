package texbake

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/geom/atlas"
	"github.com/voxkiln/voxkiln/internal/geom/bvh"
	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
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
func (m Map) Content() imaging.Content {
	if m == Base || m == Emissive {
		return imaging.Opaque
	}
	return imaging.Data
}

// A Range is the lowest and highest that each channel of each map takes.
type Range [Maps][4][2]float32

// Baked is the outcome for one size of atlas.
type Baked struct {
	// Meshes are the targets', with normals, tangents and TEXCOORD_0.
	Meshes []*mesh.Mesh
	// Ranges are by target.
	Ranges []Range
	// Seen says how much each texel is, from 0 for those outside the charts to imaging.FullySeen.
	Seen []uint8

	// images lacks the maps that cannot vary, and blank is the range of a target with only those in it.
	images [Maps]*image.NRGBA
	blank  Range
	// alphas are those of the masks, if there are any.
	alphas []uint8
}

// ErrCrowded says that the charts are too many for the size of the atlas.
var ErrCrowded = errors.New("texbake: the charts do not fit")

// A baker holds what the threads of one bake share.
type baker struct {
	*Baked
	sources []*shade.Model
	reaches []float32
	facets  []facet
	// firsts holds the first facet of each target.
	firsts []int
	// offsets place a texel's samples about its centre, and tile is how many texels share a search of the source.
	offsets []point
	tile    image.Point
}

// A packing is the charts' layout for one side.
type packing struct {
	atlas.Layout
	side int
	fits bool
}

// Pack lays the charts out ahead of a Bake of that side. It mostly takes one core, so it is best done beside other work.
func (u *Unwrapped) Pack(side int) {
	if u.packed.side != side {
		u.packed.side = side
		u.packed.Layout, u.packed.fits = u.atlas.Pack(side, min(max(3*float64(side)/1024, 2*margin), 6))
	}
}

// Bake fills maps of side x side texels, each texel from samples x samples points, at most 4 x 4.
func (u *Unwrapped) Bake(ctx context.Context, side, samples int) (*Baked, error) {
	u.Pack(side)
	layout := u.packed.Layout
	if !u.packed.fits {
		return nil, ErrCrowded
	}
	b := &baker{Baked: u.newBaked(side), sources: u.sources, facets: make([]facet, len(layout.UVs))}
	first, sourceFaces := 0, 0
	for i, m := range u.meshes {
		b.Meshes = append(b.Meshes, mapped(m, layout.UVs[first:]))
		own := b.facets[first:][:m.Triangles()]
		fillFacets(own, b.Meshes[i], float32(side))
		for k := range own {
			own[k].target = int32(i)
			own[k].chart = u.atlas.ChartOf[first+k]
			own[k].seen = u.seen[first+k]
		}
		b.Meshes[i] = withBuried(b.Meshes[i], u.buried[i])
		b.reaches = append(b.reaches, reachOf(own))
		b.firsts = append(b.firsts, first)
		first += len(own)
		sourceFaces += u.sources[i].Faces()
	}
	b.expect(u.masks)
	for i := range samples * samples {
		inTexel := point{float32(i%samples) + 0.5, float32(i/samples) + 0.5}.scale(1 / float32(samples))
		b.offsets = append(b.offsets, inTexel.sub(point{0.5, 0.5}))
	}
	b.tile = tileFor(len(b.offsets), layout.Used*float64(side*side)/float64(sourceFaces))

	near := byBand(b.facets, side)
	var merging sync.Mutex
	parallel.With(len(near), func() *sampler {
		return &sampler{baker: b, band: band{side: side, cells: make([]cell, bandRows*side)}, seen: map[int32]*Range{}}
	}, func(s *sampler, i int) {
		if ctx.Err() != nil {
			return
		}
		s.top = i * bandRows
		s.bottom = min(side, (i+1)*bandRows)
		s.assign(b.facets, near[i])
		if u.masks != nil {
			s.mask(u.masks)
		}
		s.bakeBand()
		merging.Lock()
		defer merging.Unlock()
		for target, r := range s.seen {
			b.Ranges[target].Include(r)
		}
		clear(s.seen)
	})
	return b.Baked, ctx.Err()
}

func (u *Unwrapped) newBaked(side int) *Baked {
	b := &Baked{Seen: make([]uint8, side*side), Ranges: slices.Repeat([]Range{emptyRange()}, len(u.sources)), blank: emptyRange()}
	varies := [Maps]bool{Base: true, Normal: true}
	var fixed [Maps][3]float32
	first := true
	for _, source := range u.sources {
		for _, p := range source.Pieces {
			m := p.Material
			own := [Maps][3]float32{Surface: {1, m.Roughness, m.Metallic}, Emissive: m.Emissive}
			if first {
				fixed = own
				first = false
			}
			varies[Surface] = varies[Surface] || own[Surface] != fixed[Surface] ||
				m.Texture(scene.SlotMetallicRoughness) != nil || m.Texture(scene.SlotOcclusion) != nil
			varies[Emissive] = varies[Emissive] || own[Emissive] != fixed[Emissive] || m.Texture(scene.SlotEmissive) != nil
		}
	}
	for m := range Maps {
		if m != Base {
			b.blank[m][3] = [2]float32{1, 1}
		}
		if varies[m] {
			b.images[m] = image.NewNRGBA(image.Rect(0, 0, side, side))
			continue
		}
		for k, x := range fixed[m] {
			b.blank[m][k] = [2]float32{x, x}
		}
	}
	return b
}

// tileFor returns a size at which a tile's lines fit a bundle, and pass few faces of the source.
func tileFor(samples int, texelsPerFace float64) image.Point {
	lines := min(max(10*math.Sqrt(float64(samples)*texelsPerFace), 16), bvh.BundleSize)
	tile := image.Pt(1, 1)
	for float64(2*tile.X*tile.Y*samples) <= lines {
		if tile.X > tile.Y {
			tile.Y *= 2
		} else {
			tile.X *= 2
		}
	}
	return tile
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
		mine := &r[i/4][i%4]
		theirs := other[i/4][i%4]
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
