//go:build amd64 && !purego

package render

import (
	"math/bits"

	"golang.org/x/sys/cpu"

	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// mostFaces are drawn in one call, since assembly cannot be preempted.
const mostFaces = 1 << 9

// picks lists, for each mask of eight lanes, those that it selects.
var picks = func() (all [256][8]uint8) {
	for mask := range all {
		for i, rest := 0, uint8(mask); rest != 0; i, rest = i+1, rest&(rest-1) {
			all[mask][i] = uint8(bits.TrailingZeros8(rest))
		}
	}
	return all
}()

// fill draws the batch: specks eight at a time, larger faces by blocks, and slivers by scanlines. Its indices must be in range.
func (b *batch) fill() {
	// In a smaller picture the rows of a block would overlap, and in a larger one a float32 could not count the pixels.
	if !cpu.X86.HasAVX2 || b.side < 4 || b.side > 1<<12 {
		b.fillPortably(nil)
		return
	}
	var list [mostFaces + 8]uint32
	for at := 0; at+3 <= len(b.indices); at += 3 * mostFaces {
		part := b.part(b.first+uint32(at/3), min(mostFaces, (len(b.indices)-at)/3))
		larger := list[:fillSpecks(&part, &picks, &list)]
		for count, i := len(part.indices)/3, len(part.indices)/3&^7; i < count; i++ {
			larger = append(larger, part.first+uint32(i))
		}
		for larger = larger[fillVectors(b, larger):]; len(larger) > 0; larger = larger[1+fillVectors(b, larger[1:]):] {
			sliver := b.part(larger[0], 1)
			sliver.fillPortably(nil)
		}
	}
}

func (b *batch) part(first uint32, faces int) batch {
	part := *b
	part.first, part.indices = first, b.indices[3*int(first-b.first):][:3*faces]
	return part
}

//go:noescape
func fillSpecks(b *batch, picks *[256][8]uint8, larger *[mostFaces + 8]uint32) (count int)

// fillVectors draws some faces up to the first sliver.
//
//go:noescape
func fillVectors(b *batch, faces []uint32) (drawn int)

// light may also light up to seven points past n.
func (l *lighting) light(n int) {
	if !cpu.X86.HasAVX2 {
		l.lightPortably(n)
		return
	}
	lightVectors(l, &l.Normal, &l.Metallic, &l.Roughness, &l.Occlusion, n)
}

//go:noescape
func lightVectors(l *lighting, normal *[3]shade.Column, metallic, roughness, occlusion *shade.Column, n int)

// projectQuickly returns how many of the points it has done. So do the like below.
func (l *lens) projectQuickly(points []mesh.Vec3, screen []vertex) (done int) {
	const most = 1 << 14
	for cpu.X86.HasAVX2 && done < len(points) {
		some := points[done:min(done+most, len(points))]
		projectVectors(l, some, &screen[done:][:len(some)][0])
		done += len(some)
	}
	return done
}

//go:noescape
func projectVectors(l *lens, points []mesh.Vec3, screen *vertex)

func (f *Frame) insideQuickly(first int, counts []uint8) (done int) {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	_ = f.backs.depths[first+2*f.Side-1]
	insideVectors(&f.nearest, &f.backs, first, f.Side, counts)
	return len(counts) &^ 3
}

//go:noescape
func insideVectors(nearest, backs *layer, first, side int, counts []uint8)

// An exposureEight is what countVectors needs to know of eight faces.
type exposureEight struct {
	screen     *vertex
	indices    *[24]uint32
	shown      *[8]uint8
	weights    *[8]float32
	sums       *[8]uint32
	depths     [2]*float32
	side, last uint32
}

func (w *exposureMeter) countQuickly(face, end int) (next int) {
	depths := [2]*float32{&w.nearest.depths[0], &w.backs.depths[0]}
	e := exposureEight{screen: &w.screen[0], depths: depths, side: uint32(w.Side), last: uint32(w.Side*w.Side - 1)}
	for ; cpu.X86.HasAVX2 && face+8 <= end; face += 8 {
		e.indices = (*[24]uint32)(w.model.Indices[3*face:])
		e.shown, e.weights, e.sums = (*[8]uint8)(w.shown[face:]), (*[8]float32)(w.weights[face:]), (*[8]uint32)(w.sums[face:])
		for left := countVectors(&e); left != 0; left &= left - 1 {
			w.countFace(face+bits.TrailingZeros8(left), false)
		}
	}
	return face
}

//go:noescape
func countVectors(e *exposureEight) (left uint8)

func (s *shader) list(above, below []uint32, x int, share bool) (next, n int) {
	pairs := len(above) / 2 &^ 1
	if !cpu.X86.HasAVX2 || x >= pairs {
		return s.listPortably(above, below, x, share)
	}
	return listVectors(&above[0], &below[0], x, pairs, 15*uint32(bit(share)), &picks, &s.Faces[0], &s.points[0])
}

//go:noescape
func listVectors(above, below *uint32, x, end int, shared uint32, picks *[256][8]uint8, faces, points *uint32) (next, n int)

func (s *shader) place(f *Frame, n, y int) {
	indices := f.model.Indices
	if !cpu.X86.HasAVX2 || 3*f.model.Faces() > len(indices) {
		s.placePortably(f, n, y)
		return
	}
	for i, face := range s.Faces[:n] {
		s.indices[i] = [3]uint32(indices[3*uint(face):])
	}
	for i := n; i%8 != 0; i++ { // Copies of a point fill the last vector.
		s.indices[i], s.points[i] = s.indices[0], s.points[0]
	}
	placeVectors(s, &f.screen[0], &s.indices[0][0], &s.U, &s.V, n, y)
}

//go:noescape
func placeVectors(s *shader, screen *vertex, indices *uint32, u, v *shade.Column, n, y int)

func (s *shader) sum(row []Quad, n int) {
	if cpu.X86.HasAVX2 {
		sumVectors(s, &s.Base, &s.Emissive, &row[0], n)
	} else {
		s.sumPortably(row, n)
	}
}

//go:noescape
func sumVectors(s *shader, base, emissive *[3]shade.Column, row *Quad, n int)
