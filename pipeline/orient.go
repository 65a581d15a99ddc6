package pipeline

import (
	"cmp"
	"context"
	"math"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

var axesByName = map[string]mesh.Vec3{"x": {X: 1}, "-x": {X: -1}, "y": {Y: 1}, "-y": {Y: -1}, "z": {Z: 1}, "-z": {Z: -1}}

// uprightOf returns the rotation that takes the source's up to +Y, and its front to +Z. usualUp is its format's.
func uprightOf(r *voxkilnv1.Recipe, usualUp string) (mesh.Matrix, error) {
	plain := func(name string) string { return strings.TrimPrefix(strings.ToLower(name), "+") }
	upName := plain(cmp.Or(r.GetUp(), usualUp))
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

// checkAxes passes those that suit a mesh or a .vox file.
func checkAxes(r *voxkilnv1.Recipe) error {
	_, err := uprightOf(r, "y")
	if _, asVoxels := uprightOf(r, "z"); asVoxels == nil {
		return nil
	}
	return err
}

func orienting(j *job) bool {
	r := j.recipe
	return r.Up != nil || r.Forward != nil || r.Height != nil || r.GetGround() || j.scene != nil && vector(r.Scale, 1) != vector(nil, 1)
}

// orient turns, sizes and grounds the scene, which has been scaled already, as it stands at rest.
func (j *job) orient(context.Context) error {
	if j.voxels != nil {
		return j.orientVoxels()
	}
	place, err := uprightOf(j.recipe, "y")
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

// orientVoxels moves every cell to another, so that none is lost. The size of a cell is left in sourceToAsset.
func (j *job) orientVoxels() error {
	upright, err := uprightOf(j.recipe, "z")
	if err != nil {
		return recipeErrorf("%v; those of a .vox file are MagicaVoxel's, with z up", err)
	}
	toFile, fromFile := mesh.Matrix{0: 1, 6: 1, 9: -1, 15: 1}, mesh.Matrix{0: 1, 6: -1, 9: 1, 15: 1}
	scale, turn := vector(j.recipe.Scale, 1), upright.Mul(&toFile)
	turn = turn.Mul(&mesh.Matrix{0: scale[0], 5: scale[1], 10: scale[2], 15: 1})
	move, cell := mesh.Identity(), cellSides(&turn)
	for i := range 12 {
		if move[i] = 0; turn[i] != 0 {
			move[i] = math.Copysign(1, turn[i])
		}
	}
	box, factor := shownBounds(j.voxels.Opening()).Moved(&move), 1/j.recipe.GetSourceVpm()
	if j.recipe.Height != nil {
		factor = j.recipe.GetHeight() / (float64(box.Size().Y) * cell[1])
	}
	if j.recipe.GetGround() {
		move[12], move[13], move[14] = 0-math.Floor(float64(box.Center().X)), 0-float64(box.Min.Y), 0-math.Floor(float64(box.Center().Z))
	}
	for _, o := range j.voxels.Objects {
		pivot := move.Point(mesh.Vec3{X: float32(o.Pivot[0]), Y: float32(o.Pivot[1]), Z: float32(o.Pivot[2])})
		o.Pivot = [3]float64{float64(pivot.X), float64(pivot.Y), float64(pivot.Z)}
		for frame := 0; frame < len(o.Frames) && move != mesh.Identity(); frame++ {
			if o.Frames[frame], err = movedCells(o.Frames[frame], &move); err != nil {
				return err
			}
		}
	}
	inCells, toMetres := move.Mul(&fromFile), mesh.Matrix{0: factor * cell[0], 5: factor * cell[1], 10: factor * cell[2], 15: 1}
	whole := toMetres.Mul(&inCells)
	j.sourceToAsset = whole[:]
	return nil
}

// cellSides returns what a matrix of quarter turns and scales makes of a unit cell.
func cellSides(m *mesh.Matrix) (sides [3]float64) {
	for row := range sides {
		sides[row] = math.Abs(m[row] + m[4+row] + m[8+row])
	}
	return sides
}

func movedCells(g *voxelize.Grid, by *mesh.Matrix) (*voxelize.Grid, error) {
	b, low := voxelize.NewBuilder(), g.Low()
	for c, index := range g.Voxels() {
		c = c.Add(low)
		along := func(row int) int {
			return int(math.Floor(by[row]*(float64(c.X)+0.5) + by[4+row]*(float64(c.Y)+0.5) + by[8+row]*(float64(c.Z)+0.5) + by[12+row]))
		}
		b.Set(voxelize.Cell{X: along(0), Y: along(1), Z: along(2)}, index)
	}
	return b.Grid(g.CellSize, g.Palette)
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
	if len(j.scene.Others) > 0 { // They may share nodes with it, and a node has one parent.
		j.scene.DropOthers()
		j.findings.Add(fault.DataLeftOut, "only the default scene can be %s; the others were left out", name)
	}
	j.scene.Roots = []*scene.Node{{Label: scene.Label{Name: name}, Transform: transform, Children: j.scene.Roots}}
}
