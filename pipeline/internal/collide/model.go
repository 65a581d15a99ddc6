package collide

import (
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/geom/decompose"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/artifact"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

// A model is an asset as rigid bodies. Their geometry is in units of its diagonal, measured from its centre.
type model struct {
	bodies []*body
	// authored are the source's own colliders.
	authored []shape
	centre   mesh.Vec3
	diagonal float32
	// origin is where the asset's metres are measured from, as a scene has it.
	origin   [3]float64
	settings *voxkilnv1.Recipe
}

// A body is all that moves with one node, or that never moves.
type body struct {
	// name is that of the node, or empty.
	name string
	// above names the nodes above that, nearest first.
	above []string
	// moves is set if a clip or a joint moves it, or a rule says that a script does.
	moves bool
	// skinned is set if some of it is cut from a skinned mesh.
	skinned bool
	// It has surfaces, one for each material, or else voxels.
	surfaces []*mesh.Mesh
	// materials number the surfaces' alike in all bodies.
	materials []int
	voxels    *voxelize.Grid
	// takenIn are the voxels of other bodies that are to join these.
	takenIn []*voxelize.Grid
	// coarse has few enough faces to search, and exact has the source's.
	coarse, exact *decompose.Solid
	// blur is how far exact may reach beyond the source, if that is voxels with too many faces.
	blur float64
}

func newModel(request Request, findings *fault.Findings) (*model, error) {
	m := &model{settings: request.Settings}
	if request.Scene != nil {
		s := request.Scene.Displayed()
		m.origin = s.Origin
		anchors := newAnchors(s, request.Settings)
		m.authored = authoredShapes(s, anchors, findings)
		m.bodies = meshBodies(s, anchors, m.authored != nil)
		anchors.report(findings)
	} else {
		m.bodies = voxelBodies(request.Voxels)
	}
	box := mesh.EmptyBox()
	for _, b := range m.bodies {
		box = box.Union(b.bounds())
	}
	m.centre, m.diagonal = box.Center(), box.Size().Len()
	if m.diagonal == 0 {
		f := fault.New(voxkilnv1.ReasonEmptyResult, "leave collision out of --outputs, or give the source a surface",
			"the source shows no triangles to make collision shapes from")
		return nil, fault.WithFixes(f, recipe.WithoutOutput(m.settings, voxkilnv1.KindCollision))
	}
	if err := m.foldBodies(findings); err != nil {
		return nil, err
	}
	for _, b := range m.bodies {
		for _, surface := range b.surfaces {
			surface.Positions = m.toUnits(surface.Positions)
		}
	}
	for i := range m.authored {
		m.authored[i].body = m.bodies[0]
	}
	return m, nil
}

func voxelBodies(parts []artifact.VoxelPart) (bodies []*body) {
	var joined *body
	for _, p := range parts {
		b := &body{name: p.Name, above: p.Above, moves: p.Moves, voxels: p.Grid}
		switch {
		case p.Grid.Count() == 0:
		case p.Joined && joined != nil:
			joined.takeIn(b)
		case p.Joined:
			joined = b
			fallthrough
		default:
			bodies = append(bodies, b)
		}
	}
	return bodies
}

func (b *body) bounds() mesh.Box {
	box := mesh.EmptyBox()
	if b.voxels != nil {
		box = b.voxels.Bounds()
	}
	for _, g := range b.takenIn {
		box = box.Union(g.Bounds())
	}
	for _, surface := range b.surfaces {
		box = box.Union(mesh.Bounds(surface.Positions))
	}
	return box
}

func (m *model) toUnits(points []mesh.Vec3) []mesh.Vec3 {
	moved := make([]mesh.Vec3, len(points))
	for i, p := range points {
		moved[i] = p.Sub(m.centre).Scale(1 / m.diagonal)
	}
	return moved
}

func (m *model) toMetres(points []mesh.Vec3) []mesh.Vec3 {
	moved := make([]mesh.Vec3, len(points))
	for i, p := range points {
		moved[i] = p.Scale(m.diagonal).Add(m.centre)
	}
	return moved
}

func (m *model) concavity() float32 { return float32(m.settings.GetConcavity()) }
