package voxelize

import (
	"image/color"
	"maps"
	"math"
	"slices"
)

// A Builder makes a grid from many voxels quickly, in any order. Its cells are
// counted from the origin of a lattice, and may be negative.
type Builder struct {
	bricks    map[Cell]*[512]uint8
	lastKey   Cell
	last      *[512]uint8
	low, high Cell
}

// NewBuilder returns a builder with no voxels.
func NewBuilder() *Builder {
	const far = math.MaxInt32
	return &Builder{bricks: map[Cell]*[512]uint8{}, low: Cell{far, far, far}, high: Cell{-far, -far, -far}}
}

// Add returns the sum of two cells.
func (c Cell) Add(d Cell) Cell { return Cell{c.X + d.X, c.Y + d.Y, c.Z + d.Z} }

// Sub returns c less d.
func (c Cell) Sub(d Cell) Cell { return Cell{c.X - d.X, c.Y - d.Y, c.Z - d.Z} }

func (c Cell) axes() [3]int { return [3]int{c.X, c.Y, c.Z} }

func (c Cell) brick() (key Cell, at int) {
	return Cell{c.X >> 3, c.Y >> 3, c.Z >> 3}, c.Z&7<<6 | c.Y&7<<3 | c.X&7
}

func compareCells(a, b Cell) int {
	if a.Z != b.Z {
		return a.Z - b.Z
	} else if a.Y != b.Y {
		return a.Y - b.Y
	}
	return a.X - b.X
}

// sides are the steps to the six neighbours.
var sides = [6]Cell{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {Z: 1}, {Z: -1}}

// Set gives a cell a palette index above 0.
func (b *Builder) Set(c Cell, index uint8) {
	key, at := c.brick()
	if b.last == nil || key != b.lastKey {
		if b.last, b.lastKey = b.bricks[key], key; b.last == nil {
			b.last = new([512]uint8)
			b.bricks[key] = b.last
		}
	}
	b.last[at] = index
	b.low = Cell{min(b.low.X, c.X), min(b.low.Y, c.Y), min(b.low.Z, c.Z)}
	b.high = Cell{max(b.high.X, c.X), max(b.high.Y, c.Y), max(b.high.Z, c.Z)}
}

// Paste sets every voxel of a grid that lies on the builder's lattice.
func (b *Builder) Paste(g *Grid) {
	low := g.Low()
	for c, index := range g.Voxels() {
		b.Set(c.Add(low), index)
	}
}

// Low returns the grid's lowest cell, on the lattice of its cell size that passes through the origin.
func (g *Grid) Low() Cell {
	at := func(axis int) int { return int(math.Round(g.Origin[axis] / g.CellSize)) }
	return Cell{at(0), at(1), at(2)}
}

// Grid returns the smallest grid that holds the voxels, or one empty cell. It fails with a *SideError.
func (b *Builder) Grid(cellSize float64, palette []color.NRGBA) (*Grid, error) {
	low, size := b.low, b.high.Sub(b.low).Add(Cell{1, 1, 1}).axes()
	if len(b.bricks) == 0 {
		low, size = Cell{}, [3]int{1, 1, 1}
	}
	if side := slices.Max(size[:]); side > MaxSide {
		return nil, &SideError{Side: int64(side)}
	}
	g := NewGrid(size)
	g.Palette, g.CellSize = palette, cellSize
	for axis, cell := range low.axes() {
		g.Origin[axis] = float64(cell) * cellSize
	}
	b.moved(low).fill(g)
	return g, nil
}

// moved returns the voxels counted from low.
func (b *Builder) moved(low Cell) *Builder {
	out := NewBuilder()
	for key, dense := range b.bricks {
		for at, index := range dense {
			if index != 0 {
				out.Set(Cell{8*key.X + at&7, 8*key.Y + at>>3&7, 8*key.Z + at>>6}.Sub(low), index)
			}
		}
	}
	return out
}

// fill gives an empty grid the voxels, which all lie inside it.
func (b *Builder) fill(g *Grid) {
	for _, key := range slices.SortedFunc(maps.Keys(b.bricks), compareCells) {
		packed := brick{key: brickKey{uint8(key.X), uint8(key.Y), uint8(key.Z)}}
		var indices [512]uint8
		n := 0
		for at, index := range b.bricks[key] {
			if index != 0 {
				packed.mask[at>>6] |= 1 << (at & 63)
				indices[n], n = index, n+1
			}
		}
		packed.indices = slices.Clone(indices[:n])
		g.add(packed)
	}
}

// Union returns one or more grids of one lattice and palette as one. Where they overlap the later wins.
func Union(grids ...*Grid) (*Grid, error) {
	if len(grids) == 1 {
		return grids[0], nil
	}
	b := NewBuilder()
	for _, g := range grids {
		b.Paste(g)
	}
	return b.Grid(grids[0].CellSize, grids[0].Palette)
}

// A peek reads cells of a grid, quickly while they are near each other.
type peek struct {
	*Grid
	key   Cell
	brick *brick
}

func (g *Grid) peek() *peek { return &peek{Grid: g, key: Cell{X: -1}} }

func (p *peek) has(c Cell) bool {
	if !p.holds(c) {
		return false
	}
	key, at := c.brick()
	if key != p.key {
		p.key, p.brick = key, nil
		if i, found := p.lookup[brickKey{uint8(key.X), uint8(key.Y), uint8(key.Z)}]; found {
			p.brick = &p.bricks[i]
		}
	}
	return p.brick != nil && p.brick.mask[at>>6]>>(at&63)&1 != 0
}

// exposed counts the faces of a cell that have no neighbour.
func (p *peek) exposed(c Cell) (faces int) {
	for _, step := range &sides {
		if !p.has(c.Add(step)) {
			faces++
		}
	}
	return faces
}
