package layers

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// A reduced face is taken to stray from its source by at most strayShare of
	// the root of its area, and mostStray of the whole's diagonal.
	strayShare, mostStray = 0.33, 0.05
	// The clearance is clearanceShare of the whole's diagonal, but at most clearanceOfFace of the root of a face's area.
	clearanceShare, clearanceOfFace = 2e-4, 0.02
)

// A stack is all the reduced sheets as one surface, with one point for each place.
// Its space is the world's, moved and scaled to a diagonal of 1 about the origin.
type stack struct {
	Surface
	sheets []placedSheet
	layers []layer
	faces  []face
	// start holds where each point was, and leash how far from there it may go.
	start []mesh.Vec3
	leash []float32
	// mobility is each point's share of a push, and 0 if it stays.
	mobility []float32
}

type placedSheet struct {
	Sheet
	toStack mesh.Matrix
	// points holds the point of each vertex of Reduced, and shells its shell, of which there are shellCount.
	points, shells []uint32
	shellCount     int
	// exact is set when it was not reduced.
	exact bool
}

// A layer is one shell of a reduced sheet.
type layer struct {
	sheet, shell int
	// solid is set if it is the outside of something.
	solid bool
	// disturbed is set once it has been found out of order with another.
	disturbed bool
}

type face struct {
	normal mesh.Vec3
	// size is the root of its area, and stray how far from its source it may be.
	size, stray float32
	layer       uint32
	// fixed is set when none of its points can move.
	fixed bool
	// moved is set when its pairs need measuring.
	moved bool
}

// newStack returns nil if there is nothing that could move.
func newStack(sheets []Sheet) *stack {
	s := &stack{}
	seen := map[*mesh.Mesh]bool{}
	for _, sheet := range sheets {
		if sheet.Reduced.Triangles() == 0 || sheet.Source.Triangles() == 0 || sheet.ToWorld.Determinant() == 0 {
			continue
		}
		exact := sheet.Source.Triangles() == sheet.Reduced.Triangles() && slices.Equal(sheet.Source.Positions, sheet.Reduced.Positions)
		sheet.Locked = sheet.Locked || exact || seen[sheet.Reduced]
		seen[sheet.Reduced] = true
		s.sheets = append(s.sheets, placedSheet{Sheet: sheet, exact: exact})
	}
	if !slices.ContainsFunc(s.sheets, func(p placedSheet) bool { return !p.Locked }) {
		return nil
	}
	toStack, ok := normalising(s.sheets)
	if !ok {
		return nil
	}
	points := make(map[mesh.Vec3]uint32, len(s.sheets[0].Reduced.Positions))
	for i := range s.sheets {
		s.sheets[i].toStack = toStack.Mul(&s.sheets[i].ToWorld)
		s.add(i, points)
	}
	s.start = slices.Clone(s.Positions)
	s.leash = make([]float32, len(s.Positions))
	s.measure(nil)
	s.limit()
	return s
}

// normalising returns the transform from the world to a stack's space, if the sheets have a size.
func normalising(sheets []placedSheet) (mesh.Matrix, bool) {
	// Counting from one sheet's origin keeps the box exact far from the world's.
	shift := mesh.Identity()
	for k := 12; k < 15; k++ {
		shift[k] = -sheets[0].ToWorld[k]
	}
	box := mesh.EmptyBox()
	for i := range sheets {
		shifted := shift.Mul(&sheets[i].ToWorld)
		box = box.Union(mesh.Bounds(sheets[i].Reduced.Positions).Moved(&shifted))
	}
	scale := 1 / float64(box.Size().Len())
	centre := box.Center().Scale(float32(-scale))
	fit := mesh.Matrix{0: scale, 5: scale, 10: scale, 12: float64(centre.X), 13: float64(centre.Y), 14: float64(centre.Z), 15: 1}
	return fit.Mul(&shift), scale > 0 && !math.IsInf(scale, 0)
}

// add appends a sheet's points, layers and faces. points holds the number of each place so far.
func (s *stack) add(i int, points map[mesh.Vec3]uint32) {
	sheet := &s.sheets[i]
	placed := place(sheet.Reduced, &sheet.toStack)
	importance, tolerance := sheet.Reduced.Attribute(mesh.Importance), sheet.Reduced.Attribute(mesh.Tolerance)
	sheet.points = make([]uint32, len(placed.Positions))
	for v, at := range placed.Positions {
		p, known := points[at]
		if !known {
			p = uint32(len(s.Positions))
			points[at] = p
			s.Positions = append(s.Positions, at)
			s.mobility = append(s.mobility, math.MaxFloat32)
		}
		mobility := float32(1)
		if sheet.Locked || tolerance != nil && tolerance.Values[v] == 0 {
			mobility = 0
		} else if importance != nil {
			weight := min(max(importance.Values[v], 1e-4), 1e4)
			mobility = 1 / (weight * weight)
		}
		sheet.points[v] = p
		s.mobility[p] = min(s.mobility[p], mobility)
	}

	sheet.shells, sheet.shellCount = mesh.Shells(sheet.Reduced)
	first := uint32(len(s.layers))
	for shell, p := range portray(placed, sheet.shells, sheet.shellCount, [2]*mesh.Attribute{}) {
		s.layers = append(s.layers, layer{sheet: i, shell: shell, solid: p.solid()})
	}
	for f := range slices.Chunk(placed.Indices, 3) {
		s.Indices = append(s.Indices, sheet.points[f[0]], sheet.points[f[1]], sheet.points[f[2]])
		s.faces = append(s.faces, face{layer: first + sheet.shells[f[0]]})
	}
}

func (s *stack) pointsOf(face uint32) [3]uint32 { return [3]uint32(s.Indices[3*int(face):]) }

// measure gives a normal and a size to each face that has moved from where the points were before, or to all if that is nil.
func (s *stack) measure(before []mesh.Vec3) {
	for i := range s.faces {
		f := &s.faces[i]
		points := s.pointsOf(uint32(i))
		f.moved = before == nil || slices.ContainsFunc(points[:], func(p uint32) bool { return s.Positions[p] != before[p] })
		if f.moved {
			cross := s.cross(uint32(i))
			f.normal = cross.Unit()
			f.size = sqrt(cross.Len() / 2)
		}
	}
}

// limit says how far each face may have strayed, and which cannot move.
func (s *stack) limit() {
	for i := range s.faces {
		f := &s.faces[i]
		f.stray = clearanceShare
		if !s.sheets[s.layers[f.layer].sheet].exact {
			f.stray = min(strayShare*f.size, mostStray)
		}
		f.fixed = true
		for _, p := range s.pointsOf(uint32(i)) {
			f.fixed = f.fixed && s.mobility[p] == 0
		}
	}
}

// writeBack gives new Positions to the sheets whose points have moved, and counts those points.
func (s *stack) writeBack() (moved int) {
	for p, at := range s.Positions {
		if at != s.start[p] {
			moved++
		}
	}
	for i := range s.sheets {
		sheet := &s.sheets[i]
		if !slices.ContainsFunc(sheet.points, func(p uint32) bool { return s.Positions[p] != s.start[p] }) {
			continue
		}
		back, _ := sheet.toStack.Inverse()
		clear(back[12:15])
		positions := slices.Clone(sheet.Reduced.Positions)
		for v, p := range sheet.points {
			positions[v] = positions[v].Add(back.Point(s.Positions[p].Sub(s.start[p])))
		}
		sheet.Reduced.Positions = positions
	}
	return moved
}
