package reduce

import (
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/disjoint"
	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
)

// A use sums up the instances of one mesh.
type use struct {
	largest scene.Instance
	count   int
}

// scaleOf returns about how much a transform enlarges.
func scaleOf(m *mesh.Matrix) float64 {
	var sum float64
	for column := range slices.Chunk(m[:12], 4) {
		sum += math.Hypot(math.Hypot(column[0], column[1]), column[2])
	}
	return sum / 3
}

func usesOf(instances []scene.Instance) (uses []use) {
	places := map[*scene.Mesh]int{}
	for _, in := range instances {
		at, seen := places[in.Mesh]
		if !seen {
			at = len(uses)
			places[in.Mesh] = at
			uses = append(uses, use{largest: in})
		}
		uses[at].count++
		if scaleOf(&in.World) > scaleOf(&uses[at].largest.World) {
			uses[at].largest = in
		}
	}
	return uses
}

// joined groups the meshes that continue each other's open edges, as the pieces
// of an export by material do. Reduced apart, they would crack.
func joined(uses []use, movers map[*scene.Node]*scene.Node) (groups [][]use) {
	type frame struct {
		world mesh.Matrix
		mover *scene.Node
		skin  *scene.Skin
		// apart is set for a mesh that is not shown with the others, as a coarser level is not.
		apart *scene.Mesh
	}
	type place struct {
		frame int
		at    mesh.Vec3
	}
	frames := map[frame][]int{}
	frameOf := func(u use) frame {
		f := frame{world: u.largest.World, mover: movers[u.largest.Node], skin: u.largest.Node.Skin}
		if u.largest.Mesh.Primitives[0].Unshown {
			f.apart = u.largest.Mesh
		}
		return f
	}
	sets := disjoint.New[int](len(uses))
	for i, u := range uses {
		if u.count == 1 {
			frames[frameOf(u)] = append(frames[frameOf(u)], i)
		}
	}
	owners := map[place]int{}
	for i, u := range uses {
		neighbours := frames[frameOf(u)]
		if u.count > 1 || len(neighbours) < 2 {
			continue
		}
		_, geometry := u.largest.Mesh.Surfaces()
		for _, at := range mesh.Border(geometry...) {
			if other, taken := owners[place{neighbours[0], at}]; taken {
				sets.Join(i, other)
			}
			owners[place{neighbours[0], at}] = i
		}
	}
	groups = make([][]use, len(uses))
	for i, u := range uses {
		groups[sets.Root(i)] = append(groups[sets.Root(i)], u)
	}
	return slices.DeleteFunc(groups, func(g []use) bool { return g == nil })
}

// primitiveUses returns how each primitive of any scene is drawn, at its largest.
func (d *draft) primitiveUses() map[*scene.Primitive]use {
	defer d.Grow()()
	uses := map[*scene.Primitive]use{}
	for _, u := range usesOf(d.AllInstances()) {
		for _, p := range u.largest.Mesh.Primitives {
			uses[p] = u
		}
	}
	return uses
}

// decimate spends one face budget over the default scene. A game shows one scene
// at a time, so each of the others has the same budget for the meshes that are its own.
func (s *search) decimate(ctx context.Context, d *draft, opt mesh.DecimateOptions) error {
	defer d.Grow()()
	done := map[*scene.Mesh]bool{}
	for i, shown := range d.scenes() {
		instances := shown.Instances()
		own := slices.DeleteFunc(slices.Clone(instances), func(in scene.Instance) bool { return done[in.Mesh] })
		if err := s.share(ctx, d, own, opt); err != nil {
			return err
		}
		for _, in := range own {
			done[in.Mesh] = true
		}
		if faces := scene.FacesOf(instances) - takeCensus(instances).helpers; i > 0 && faces > opt.Triangles && !opt.Rough {
			d.findings.Add(fault.OtherSceneOverBudget,
				"%s draws %s faces, with the meshes that it shares; only the default scene is held to the budget",
				fault.Called("scene", shown.Name), figures.Count(faces))
		}
	}
	if opt.Rough || s.whole(opt.Triangles) {
		return nil
	}
	return d.keepLayers(ctx)
}

// share gives each quota its faces, and the free primitives what is left. A rough reduction leaves all but those alone.
func (s *search) share(ctx context.Context, d *draft, instances []scene.Instance, opt mesh.DecimateOptions) error {
	c := takeCensus(instances)
	reduce := func(given *int, from, to int) error {
		if from <= to {
			return nil
		}
		own := opt
		own.Triangles = max(to, 1)
		return d.reduce(ctx, instances, func(p *scene.Primitive) bool { return !p.Locked && p.Quota == given && p.Level == 0 }, own)
	}
	if opt.Rough {
		return reduce(nil, c.free, opt.Triangles)
	}
	for _, q := range c.quotas {
		if err := reduce(q.given, q.faces, q.allowed(s.levelShare)); err != nil {
			return err
		}
	}
	if err := reduce(nil, c.free, opt.Triangles-takeCensus(instances).reserved(s.levelShare)); err != nil || s.whole(opt.Triangles) {
		return err
	}
	return shareAuthored(ctx, d, instances, func(level, faces int) error {
		opt.Triangles = faces
		return d.reduce(ctx, instances, func(p *scene.Primitive) bool { return !p.Locked && p.Level == level }, opt)
	})
}

// reduce brings the free primitives of some instances to opt.Triangles. Where they meet any other, that holds them in place.
func (d *draft) reduce(ctx context.Context, instances []scene.Instance, free func(*scene.Primitive) bool, opt mesh.DecimateOptions) error {
	var input distinctParts
	var members [][]*scene.Primitive
	var places []int
	pictured := d.picturedByMesh()
	uses := usesOf(scene.Select(instances, func(p *scene.Primitive) bool { return !parts.PassesThrough(p) }))
	for _, group := range joined(uses, d.Movers()) {
		var primitives []*scene.Primitive
		for _, u := range group {
			own, _ := u.largest.Mesh.Surfaces()
			primitives = append(primitives, own...)
		}
		if !slices.ContainsFunc(primitives, free) {
			continue
		}
		part := mesh.Part{Transform: group[0].largest.World, Instances: group[0].count}
		for _, u := range group {
			part.Pictured = joinPictured(part.Pictured, pictured[u.largest.Node.Mesh])
		}
		for _, p := range primitives {
			g := p.Geometry
			if !free(p) {
				g = pinned(g)
				opt.Triangles += g.Triangles() * part.Instances
			}
			part.Primitives = append(part.Primitives, g)
		}
		members = append(members, primitives)
		places = append(places, input.add(part))
	}
	output, err := mesh.Decimate(ctx, input.parts, opt)
	if err != nil {
		return err
	}
	for i, primitives := range members {
		for k, p := range primitives {
			reduced := output[places[i]].Primitives[k]
			if free(p) && reduced != input.parts[places[i]].Primitives[k] {
				d.normalsAdded = d.normalsAdded || p.Geometry.Attribute(mesh.Normal) == nil && reduced.Attribute(mesh.Normal) != nil
				p.Geometry = new(*reduced)
			}
		}
	}
	return nil
}

// pinned returns a mesh none of whose vertices can move.
func pinned(g *mesh.Mesh) *mesh.Mesh {
	p := scene.Primitive{Geometry: new(*g)}
	p.DropAttributes(isGuidance)
	locks := mesh.Attribute{Name: mesh.Tolerance, Width: 1, Values: make([]float32, len(g.Positions))}
	p.Geometry.Attributes = append(p.Geometry.Attributes, locks)
	return p.Geometry
}
