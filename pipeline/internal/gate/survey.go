package gate

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"sync"

	"github.com/voxkiln/voxkiln/internal/geom/layers"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
)

const (
	// All units together have about allSamples, and each has from fewestSamples to mostSamples.
	allSamples, fewestSamples, mostSamples = 16_000, 24, 1024
	// mostShells are sampled, which is enough for 100,000 faces.
	mostShells = 250
)

// A survey is a source cut into parts. It is safe for concurrent use.
type survey struct {
	scene    *scene.Scene
	diagonal float64
	// nodes holds the first instance of each node that draws faces, and copies how many it has.
	nodes  []scene.Instance
	copies map[*scene.Node]int
	// parts are by mesh, as the first node that draws it has it.
	parts map[*scene.Mesh][]*part
	// whole is all that is shown, and enclosures makes sure of markEnclosed.
	whole      *shade.Model
	enclosures sync.Once
	// order says how the layered parts lie over one another.
	layered []*part
	order   *layers.Order
	// culled is set if hidden surfaces were to be removed. They then have no samples.
	culled bool
}

// A part is the primitives of a mesh that have one material's name.
type part struct {
	material   string
	primitives []*scene.Primitive
	// first is the node that was measured, and origin where that is.
	first  *scene.Node
	origin [3]float64
	// breadth is that of its largest shell.
	breadth, area float64
	units         []*unit
	crowds        []*crowd
	colour        meanColour
	needs         needs
}

// offset takes its samples to the scene.
func (p *part) offset() mesh.Vec3 {
	return mesh.Vec3{X: float32(p.origin[0]), Y: float32(p.origin[1]), Z: float32(p.origin[2])}
}

// A unit is a primitive, or one of its shells, that is judged at its own size.
type unit struct {
	parts.Extent
	place parts.Place
	// rank is 0 for a primitive, and otherwise counts from the model's largest shell.
	rank    int
	samples []sample
}

func surveyParts(ctx context.Context, s *scene.Scene, whole *shade.Model, culled bool, images *shade.Images) (*survey, error) {
	out := &survey{scene: s, whole: whole, copies: map[*scene.Node]int{}, parts: map[*scene.Mesh][]*part{}, culled: culled}
	out.diagonal = float64(scene.Bounds(s.Shown()).Size().Len())
	places := parts.Places(s)
	sampler := sampler{places: places, images: images, count: min(max(allSamples/len(places), fewestSamples), mostSamples)}
	if culled {
		var err error
		sampler.exposure, err = parts.Expose(ctx, s, images)
		if err != nil {
			return nil, err
		}
	}
	for _, in := range s.AllInstances() {
		out.copies[in.Node]++
		if out.copies[in.Node] > 1 {
			continue
		}
		out.nodes = append(out.nodes, in)
		if out.parts[in.Mesh] != nil {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		out.parts[in.Mesh] = partsOf(in)
		for _, p := range out.parts[in.Mesh] {
			if err := sampler.measure(p, in.From(p.origin)); err != nil {
				return nil, err
			}
		}
	}
	sampler.sampleShells()
	if err := out.surveyLayers(ctx); err != nil {
		return nil, err
	}
	return out, nil
}

func partsOf(in scene.Instance) (all []*part) {
	byName := map[string]*part{}
	for _, p := range in.Mesh.Primitives {
		if p.SourceFaces == 0 {
			continue
		}
		name := parts.MaterialName(p)
		if byName[name] == nil {
			byName[name] = &part{material: name, first: in.Node, origin: [3]float64(in.World[12:])}
			all = append(all, byName[name])
		}
		byName[name].primitives = append(byName[name].primitives, p)
	}
	return all
}

type sampler struct {
	places   map[*scene.Primitive]parts.Place
	exposure parts.Exposure
	images   *shade.Images
	count    int
	shells   []shell
}

// A shell is one that may be large enough to become a unit.
type shell struct {
	part    *part
	surface *surface
	number  uint32
}

func (s *sampler) measure(p *part, in scene.Instance) error {
	for _, primitive := range p.primitives {
		model, err := shade.NewModel(only(in, primitive), s.images)
		if err != nil {
			return err
		}
		own := &surface{Model: model, place: s.places[primitive], seen: s.exposure[primitive]}
		if model.Faces() > 0 {
			own.Layout = parts.LayOut(model.Positions, model.Indices)
		}
		spots := own.spots(nil, s.count, own.Whole.Area)
		if len(spots) == 0 {
			continue
		}
		looks := looksAt(model, spots)
		p.units = append(p.units, &unit{Extent: own.Whole, place: own.place, samples: own.samplesAt(spots, looks)})
		p.area += own.Whole.Area
		p.colour.add(own, own.Whole.Area)
		p.needs.add(primitive, looks, s.images)
		if c := sampleCrowd(own); c != nil {
			p.crowds = append(p.crowds, c)
		}
		for i, extent := range own.Shells {
			p.breadth = max(p.breadth, extent.Breadth())
			if len(own.Shells) > 1 && extent.Diagonal >= parts.NotableShare*own.Whole.Diagonal && extent.Area > 0 {
				s.shells = append(s.shells, shell{p, own, uint32(i)})
			}
		}
	}
	return nil
}

func only(in scene.Instance, primitive *scene.Primitive) []scene.Instance {
	in.Mesh = &scene.Mesh{Primitives: []*scene.Primitive{primitive}, Weights: in.Mesh.Weights}
	return []scene.Instance{in}
}

// sampleShells makes units of the largest.
func (s *sampler) sampleShells() {
	const samples = 64
	extent := func(sh shell) parts.Extent { return sh.surface.Shells[sh.number] }
	slices.SortStableFunc(s.shells, func(a, b shell) int { return cmp.Compare(extent(b).Size(), extent(a).Size()) })
	for i, sh := range s.shells[:min(len(s.shells), mostShells)] {
		u := sh.surface.shellUnit(sh.number, samples)
		if u == nil {
			continue
		}
		// One of many of a size, like a stone in a heap, ranks lower.
		const peersPerRank, alike = 10, 0.7
		peers := sort.Search(len(s.shells), func(k int) bool { return extent(s.shells[k]).Size() < alike*u.Size() })
		u.rank = max(i+1, peers/peersPerRank)
		sh.part.units = append(sh.part.units, u)
	}
}
