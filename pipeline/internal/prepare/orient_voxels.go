package prepare

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

// OrientVoxels turns, mirrors and grounds a voxel source by moving every cell to another, so that
// none is lost. It returns the transform from the file's cells to the asset's metres, which sizes them.
func OrientVoxels(s *vox.Scene, settings *voxkilnv1.Recipe) (*mesh.Matrix, error) {
	turned, err := recipe.Upright(settings, "z")
	if err != nil {
		return nil, recipe.Errorf("%v; those of a .vox file are MagicaVoxel's, with z up", err)
	}
	upright := mesh.Matrix(turned)
	toFile, fromFile := mesh.Matrix{0: 1, 6: 1, 9: -1, 15: 1}, mesh.Matrix{0: 1, 6: -1, 9: 1, 15: 1}
	turn := upright.Mul(&toFile)
	turn = turn.Mul(scaling(recipe.Vector(settings.Scale, 1)))
	move, cell := mesh.Identity(), vox.CellSides(&turn)
	for i := range 12 {
		move[i] = 0
		if turn[i] != 0 {
			move[i] = math.Copysign(1, turn[i])
		}
	}
	box := vox.Bounds(s.Opening()).Moved(&move)
	factor := 1 / settings.GetSourceVpm()
	if settings.Height != nil {
		factor = settings.GetHeight() / (float64(box.Size().Y) * cell[1])
	}
	if settings.GetGround() { // Taking from 0 gives no negative zero.
		move[12] = 0 - math.Floor(float64(box.Center().X))
		move[13] = 0 - float64(box.Min.Y)
		move[14] = 0 - math.Floor(float64(box.Center().Z))
	}
	for _, o := range s.Objects {
		pivot := move.Point(mesh.Vec3{X: float32(o.Pivot[0]), Y: float32(o.Pivot[1]), Z: float32(o.Pivot[2])})
		o.Pivot = [3]float64{float64(pivot.X), float64(pivot.Y), float64(pivot.Z)}
		for frame := 0; frame < len(o.Frames) && move != mesh.Identity(); frame++ {
			o.Frames[frame], err = movedCells(o.Frames[frame], &move)
			if err != nil {
				return nil, err
			}
		}
	}
	inCells := move.Mul(&fromFile)
	toMetres := scaling([3]float64{factor * cell[0], factor * cell[1], factor * cell[2]})
	return new(toMetres.Mul(&inCells)), nil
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
