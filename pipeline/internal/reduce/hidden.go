package reduce

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// exposurePairs of opposite views find what can be seen.
	exposurePairs = 20
	// fewestFaces of a rigid body that is worth looking at.
	fewestFaces = 200
	// leastImportance keeps the shape of what is hidden but stays.
	leastImportance = 0.03
	// hiddenShare of a mesh's faces must be hidden for them to be cut out.
	hiddenShare = 0.02
)

// An exposure holds, for each primitive, how much of each face can be seen.
type exposure map[*scene.Primitive][]float32

func (e exposure) look(instances []scene.Instance, images *shade.Images) error {
	model, err := shade.NewModel(instances, images)
	if err != nil {
		return err
	}
	seen := render.Exposure(model, exposurePairs, min(max(int(3*math.Sqrt(float64(model.Faces()))), 192), 352))
	for _, piece := range model.Pieces {
		own := seen[piece.First:][:piece.Primitive.Geometry.Triangles()]
		for f, earlier := range e[piece.Primitive] {
			own[f] = max(own[f], earlier)
		}
		e[piece.Primitive] = own
	}
	return nil
}

// weighHidden removes the surfaces that cannot be seen from outside, and gives
// the rest an importance by how much of them can. Only what moves with a surface
// can hide it, and nothing hides a mesh that deforms or that another scene shows.
func (r *reducer) weighHidden(d *draft) error {
	defer d.enlarge()()
	movers, exempt := d.Movers(), map[*scene.Mesh]bool{}
	for _, other := range d.scenes()[1:] {
		for _, m := range other.Meshes() {
			exempt[m] = true
		}
	}
	var bodies [][]scene.Instance
	places := map[*scene.Node]int{}
	for _, in := range d.Instances() {
		if in.Deforms() || slices.ContainsFunc(in.Mesh.Primitives, func(p *scene.Primitive) bool { return len(p.Variants) > 0 }) {
			exempt[in.Mesh] = true
			continue
		}
		at, seen := places[movers[in.Node]]
		if !seen {
			at = len(bodies)
			places[movers[in.Node]] = at
			bodies = append(bodies, nil)
		}
		bodies[at] = append(bodies[at], in)
	}
	together := exposure{}
	for _, body := range bodies {
		if scene.FacesOf(body) < fewestFaces {
			for _, in := range body {
				exempt[in.Mesh] = true
			}
		} else if err := together.look(body, r.images); err != nil {
			return err
		}
	}

	before, instances := d.Scene.Faces(), d.Instances()
	for _, u := range usesOf(instances) {
		if m := u.largest.Mesh; !exempt[m] {
			if err := r.cull(d, u, together, len(instances) == 1, before); err != nil {
				return err
			}
		}
	}
	if removed := before - d.Scene.Faces(); removed > 0 {
		d.findings.Add(fault.HiddenRemoved, "%.0f%% of the faces cannot be seen from outside, and were removed; --keep-hidden keeps them",
			math.Ceil(100*float64(removed)/float64(before)))
	}
	return nil
}

// cull weighs one mesh. A game may move another mesh away from it, so that
// hides it only by enclosing all of it.
func (r *reducer) cull(d *draft, u use, together exposure, alone bool, allFaces int) error {
	m := u.largest.Mesh
	primitives, geometry := m.Surfaces()
	var faces, hidden int
	var seen [][]float32
	for _, p := range primitives {
		seen = append(seen, together[p])
		for _, e := range together[p] {
			faces++
			if e == 0 {
				hidden++
			}
		}
	}
	weighed := mesh.Weigh(geometry, seen, func(e float32) float32 { return leastImportance + min(e, 1) })
	switch {
	case faces == 0:
	case hidden == faces:
		d.findings.Add(fault.PartRemoved, "%s cannot be seen from outside, and was removed; --keep-hidden keeps it",
			fault.Called("mesh", m.Name))
		weighed = mesh.Cull(weighed, seen)
	case float64(hidden*u.count) >= hiddenShare*float64(allFaces):
		if !alone {
			own := exposure{}
			if err := own.look([]scene.Instance{u.largest}, r.images); err != nil {
				return err
			}
			for i, p := range primitives {
				seen[i] = own[p]
			}
		}
		if !r.settings.GetLockBorders() { // The cut would be a border too.
			weighed = mesh.Cull(weighed, seen)
		}
	}
	for i, p := range primitives {
		p.Geometry = weighed[i]
	}
	return nil
}
