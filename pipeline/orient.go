package pipeline

import (
	"cmp"
	"context"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

var axesByName = map[string]mesh.Vec3{"x": {X: 1}, "-x": {X: -1}, "y": {Y: 1}, "-y": {Y: -1}, "z": {Z: 1}, "-z": {Z: -1}}

// uprightOf returns the rotation that takes the source's up to +Y, and its front to +Z.
func uprightOf(r *voxkilnv1.Recipe) (mesh.Matrix, error) {
	plain := func(name string) string { return strings.TrimPrefix(strings.ToLower(name), "+") }
	upName := plain(cmp.Or(r.GetUp(), "y"))
	// A source that is Z up faces -Y, as in Blender.
	forwardName := plain(cmp.Or(r.GetForward(), map[string]string{"z": "-y", "-z": "y"}[upName], "z"))
	up, knownUp := axesByName[upName]
	forward, knownForward := axesByName[forwardName]
	side := up.Cross(forward)
	switch {
	case !knownUp:
		return mesh.Matrix{}, recipeErrorf("up is %q: give x, y, z, -x, -y or -z", r.GetUp())
	case !knownForward:
		return mesh.Matrix{}, recipeErrorf("forward is %q: give x, y, z, -x, -y or -z", r.GetForward())
	case side.Len() == 0:
		return mesh.Matrix{}, recipeErrorf("up is %s and forward is %s: give two different axes", upName, forwardName)
	}
	turn := mesh.Identity()
	for row, v := range []mesh.Vec3{side, up, forward} {
		turn[row], turn[4+row], turn[8+row] = float64(v.X), float64(v.Y), float64(v.Z)
	}
	return turn, nil
}

func orienting(j *job) bool {
	r := j.recipe
	return r.Up != nil || r.Forward != nil || r.Height != nil || r.GetGround() || j.scene != nil && vector(r.Scale, 1) != vector(nil, 1)
}

// orient turns, sizes and grounds the scene, which has been scaled already, as it stands at rest.
func (j *job) orient(context.Context) error {
	if j.voxels != nil {
		return fault.Unsupported("use scale, or turn it in MagicaVoxel", "up, forward, height and ground apply to meshes, and this is a voxel source")
	}
	place, err := uprightOf(j.recipe)
	if err != nil {
		return err
	}
	box := j.boundsAfter(&place)
	factor := 1.0
	if j.recipe.Height != nil {
		size := box.Size()
		if !(size.Y > 1e-6*size.Len()) {
			return fault.New(voxkilnv1.ReasonEmptyResult, "set up to the axis that it stands along, or use scale", "the model is flat, so it has no height to set")
		}
		factor = j.recipe.GetHeight() / float64(size.Y)
	}
	for i := range 12 {
		place[i] *= factor
	}
	if j.recipe.GetGround() {
		place[12], place[13], place[14] = -factor*float64(box.Min.X+box.Max.X)/2, -factor*float64(box.Min.Y), -factor*float64(box.Min.Z+box.Max.Z)/2
	}
	if place != mesh.Identity() {
		j.wrap("placed", scene.Transform{Matrix: &place})
	}
	scale := vector(j.recipe.Scale, 1)
	whole := place.Mul(&mesh.Matrix{0: scale[0], 5: scale[1], 10: scale[2], 15: 1})
	j.sourceToAsset = whole[:]
	return nil
}

func (j *job) boundsAfter(m *mesh.Matrix) mesh.Box {
	box := mesh.EmptyBox()
	for _, in := range j.scene.Instances() {
		primitives, _ := surfaces(in.Mesh)
		for _, p := range primitives {
			box = box.Union(mesh.Bounds(in.Positions(p)))
		}
	}
	return mesh.Bounds([]mesh.Vec3{m.Point(box.Min), m.Point(box.Max)})
}

// wrap puts the default scene under a new root, so that skins and clips stay as they are.
func (j *job) wrap(name string, transform scene.Transform) {
	j.scene.Roots = []*scene.Node{{Label: scene.Label{Name: name}, Transform: transform, Children: j.scene.Roots}}
	if len(j.scene.Others) > 0 { // They may share nodes with it, and a node has one parent.
		j.scene.Others = nil
		j.findings.Warn("UNUSED_DATA", "only the default scene can be %s; the others were left out", name)
		j.scene.Prune()
	}
}
