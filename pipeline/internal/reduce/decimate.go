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
	}
	type place struct {
		frame int
		at    mesh.Vec3
	}
	frames := map[frame][]int{}
	frameOf := func(u use) frame { return frame{u.largest.World, movers[u.largest.Node], u.largest.Node.Skin} }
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

// decimate spends one face budget over the default scene. A game shows one scene
// at a time, so each of the others has the same budget for the meshes that are its own.
func (d *draft) decimate(ctx context.Context, opt mesh.DecimateOptions) error {
	defer d.enlarge()()
	done, movers := map[*scene.Mesh]bool{}, d.Movers()
	for i, shown := range d.scenes() {
		instances := shown.Instances()
		own := slices.DeleteFunc(slices.Clone(instances), func(in scene.Instance) bool { return done[in.Mesh] })
		if scene.FacesOf(own) > opt.Triangles {
			if err := d.decimateInstances(ctx, joined(usesOf(own), movers), opt); err != nil {
				return err
			}
		}
		for _, in := range own {
			done[in.Mesh] = true
		}
		if faces := scene.FacesOf(instances); i > 0 && faces > opt.Triangles {
			d.findings.Add(fault.OtherSceneOverBudget,
				"%s draws %s faces, with the meshes that it shares; only the default scene is held to the budget",
				fault.Called("scene", shown.Name), figures.Count(faces))
		}
	}
	return nil
}

func (d *draft) decimateInstances(ctx context.Context, groups [][]use, opt mesh.DecimateOptions) error {
	parts := make([]mesh.Part, len(groups))
	for i, group := range groups {
		parts[i] = mesh.Part{Transform: group[0].largest.World, Instances: group[0].count}
		for _, u := range group {
			_, geometry := u.largest.Mesh.Surfaces()
			parts[i].Primitives = append(parts[i].Primitives, geometry...)
		}
	}
	parts, err := mesh.Decimate(ctx, parts, opt)
	if err != nil {
		return err
	}
	for i, group := range groups {
		reduced := parts[i].Primitives
		for _, u := range group {
			primitives, _ := u.largest.Mesh.Surfaces()
			for _, p := range primitives {
				if p.Geometry.Attribute(mesh.Normal) == nil && reduced[0].Attribute(mesh.Normal) != nil {
					d.normalsAdded = true
				}
				p.Geometry, reduced = reduced[0], reduced[1:]
				if p.Geometry.Triangles() == 0 {
					d.findings.Add(fault.PartRemoved, "a primitive of %s is too small to deserve any of %s faces, and was removed",
						fault.Called("mesh", u.largest.Mesh.Name), figures.Count(opt.Triangles))
				}
			}
		}
	}
	return nil
}
