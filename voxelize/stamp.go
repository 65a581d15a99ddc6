package voxelize

import (
	"cmp"
	"context"
	"math"

	"github.com/voxkiln/voxkiln/mesh"
)

// A Shape is a solid that can be stamped on a grid.
type Shape struct {
	// Bounds holds all of it.
	Bounds mesh.Box
	// At returns the palette index at a point, or 0 outside.
	At func(p mesh.Vec3) uint8
}

// Sphere returns a ball of one colour.
func Sphere(centre mesh.Vec3, radius float32, index uint8) Shape {
	r := mesh.Vec3{X: radius, Y: radius, Z: radius}
	bounds := mesh.Box{Min: centre.Sub(r), Max: centre.Add(r)}
	return solidShape(bounds, index, func(p mesh.Vec3) bool { return p.Sub(centre).Len() <= radius })
}

// Cylinder returns one between the middles of its ends.
func Cylinder(from, to mesh.Vec3, radius float32, index uint8) Shape {
	axis := to.Sub(from).Unit()
	length := to.Sub(from).Len()
	return solidShape(Sphere(from, radius, index).Bounds.Union(Sphere(to, radius, index).Bounds), index, func(p mesh.Vec3) bool {
		along := p.Sub(from).Dot(axis)
		return along >= 0 && along < length && p.Sub(from).Cross(axis).Len() <= radius
	})
}

// Parallelepiped returns the solid with three edges around a centre. Their order,
// their directions and so their handedness make no difference.
func Parallelepiped(centre mesh.Vec3, edges [3]mesh.Vec3, index uint8) Shape {
	var half mesh.Vec3
	var normals [3]mesh.Vec3
	for k, e := range edges {
		half = half.Add(mesh.Vec3{X: max(e.X, -e.X), Y: max(e.Y, -e.Y), Z: max(e.Z, -e.Z)}.Scale(0.5))
		// Each normal takes one sign, so that a cell on a side always falls the same way.
		n := edges[(k+1)%3].Cross(edges[(k+2)%3])
		if n.X < 0 || n.X == 0 && (n.Y < 0 || n.Y == 0 && n.Z < 0) {
			n = n.Scale(-1)
		}
		normals[k] = n.Scale(1 / float32(math.Abs(float64(n.Dot(e)))))
	}
	return solidShape(mesh.Box{Min: centre.Sub(half), Max: centre.Add(half)}, index, func(p mesh.Vec3) bool {
		for _, n := range normals {
			if t := p.Sub(centre).Dot(n) + 1e-5; !(t >= -0.5 && t < 0.5) {
				return false
			}
		}
		return true
	})
}

func solidShape(bounds mesh.Box, index uint8, inside func(mesh.Vec3) bool) Shape {
	return Shape{bounds, func(p mesh.Vec3) uint8 {
		if inside(p) {
			return index
		}
		return 0
	}}
}

// Bounds returns the box of the grid's cells.
func (g *Grid) Bounds() mesh.Box {
	at := func(share float64) mesh.Vec3 {
		along := func(axis int) float32 { return float32(g.Origin[axis] + share*g.CellSize*float64(g.size[axis])) }
		return mesh.Vec3{X: along(0), Y: along(1), Z: along(2)}
	}
	return mesh.Box{Min: at(0), Max: at(1)}
}

// Shape returns the grid's voxels, with each palette index changed by recolour.
func (g *Grid) Shape(recolour func(uint8) uint8) Shape {
	return Shape{g.Bounds(), func(p mesh.Vec3) uint8 {
		along := func(x float32, axis int) int { return int(math.Floor((float64(x)-g.Origin[axis])/g.CellSize + 1e-3)) }
		if index := g.At(Cell{along(p.X, 0), along(p.Y, 1), along(p.Z, 2)}); index != 0 {
			return recolour(index)
		}
		return 0
	}}
}

// Moved returns the shape under a transform that has an inverse.
func (s Shape) Moved(by mesh.Matrix) Shape {
	back, _ := by.Inverse()
	return Shape{s.Bounds.Moved(&by), func(p mesh.Vec3) uint8 { return s.At(back.Point(p)) }}
}

// An Action is what a stamp does to the cells whose centres its shape holds.
type Action int

// Add fills empty cells, Remove empties full ones, and Paint recolours full ones.
const (
	Add Action = iota
	Remove
	Paint
)

// Stamp returns a new grid on the same lattice, which passes through the origin,
// and how many voxels changed. It fails with a *SideError, a *CountError or the error of ctx.
func Stamp(ctx context.Context, g *Grid, action Action, shape Shape, maxVoxels int) (*Grid, int, error) {
	centre := func(c Cell) mesh.Vec3 {
		along := func(cell int) float32 { return float32((float64(cell) + 0.5) * g.CellSize) }
		return mesh.Vec3{X: along(c.X), Y: along(c.Y), Z: along(c.Z)}
	}
	cellOf := func(p mesh.Vec3) Cell {
		along := func(x float32) int { return int(min(max(math.Floor(float64(x)/g.CellSize), -1<<30), 1<<30)) }
		return Cell{along(p.X), along(p.Y), along(p.Z)}
	}
	low := g.Low()
	from, to := cellOf(shape.Bounds.Min), cellOf(shape.Bounds.Max)
	b := NewBuilderAt(low)
	changed := 0
	var d dense
	for i := range g.bricks {
		d.unpack(&g.bricks[i])
		corner := low.Add(g.bricks[i].key.corner())
		// The bounds get a cell's margin, for their rounding.
		first, last := corner.upper(from.Sub(Cell{1, 1, 1})), corner.Add(Cell{7, 7, 7}).lower(to.Add(Cell{1, 1, 1}))
		reached := action != Add && first.lower(last) == first
		for at := 0; reached && at < len(d); at++ {
			if d[at] == 0 {
				continue
			}
			switch wanted := shape.At(centre(corner.Add(Cell{at & 7, at >> 3 & 7, at >> 6}))); {
			case wanted != 0 && action == Remove:
				d[at] = 0
				changed++
			case wanted != 0 && wanted != d[at]:
				d[at] = wanted
				changed++
			}
		}
		b.pasteBrick(corner, &d)
	}
	if action == Add {
		size := shape.Bounds.Size()
		if side := float64(max(size.X, size.Y, size.Z)) / g.CellSize; !(side <= MaxSide) {
			return nil, 0, &SideError{Side: int64(min(side, 1<<53))}
		}
		full := g.cursor()
		for z := from.Z; z <= to.Z && ctx.Err() == nil; z++ {
			for y := from.Y; y <= to.Y; y++ {
				for x := from.X; x <= to.X; x++ {
					c := Cell{x, y, z}
					if index := shape.At(centre(c)); index != 0 && !full.has(c.Sub(low)) {
						b.Set(c, index)
						changed++
					}
				}
			}
			if g.count+changed > maxVoxels {
				return nil, 0, &CountError{Limit: maxVoxels}
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, 0, err
	}
	out, err := b.Grid(g.CellSize, g.Palette)
	return out, changed, err
}

// Difference returns the voxels of g that base, on the same lattice, lacks or has in another colour.
func Difference(g, base *Grid) *Grid {
	b := NewBuilder()
	low := g.Low()
	offset := g.Low().Sub(base.Low())
	for c, index := range g.Voxels() {
		if base.At(c.Add(offset)) != index {
			b.Set(c.Add(low), index)
		}
	}
	out, _ := b.Grid(g.CellSize, g.Palette) // It is no larger than g.
	return out
}

// Recoloured returns the voxels of g in the colours that another grid on its lattice has there.
func Recoloured(g, like *Grid) *Grid {
	out := g.blank()
	offset := g.Low().Sub(like.Low())
	b := NewBuilder()
	for c, index := range g.Voxels() {
		b.Set(c, cmp.Or(like.At(c.Add(offset)), index))
	}
	out.adopt(b.packed(Cell{}))
	return out
}
