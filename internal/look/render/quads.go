package render

import (
	"math/bits"
	"sync"

	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

// mostPoints are shaded at a time.
const mostPoints = shade.MostLooks

// A Quad sums the lit colours and the base colours, in linear light, of the covered ones among 2 x 2 pixels.
type Quad struct {
	Lit, Base  mesh.Vec3
	Covered, _ float32
}

// A shader holds the points of a row of quads that wait to be shaded.
type shader struct {
	lighting
	// points say which pixels each stands for: its quad's place in the row, above a bit for each of the four.
	points [mostPoints]uint32
	// counts says how many those are.
	counts shade.Column
	// indices is scratch space for the corners of each point's face.
	indices [mostPoints][3]uint32
}

var shaders = sync.Pool{New: func() any { return new(shader) }}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// Shade fills row with the quads that are y from the top. Like a GPU, it shades a face once for
// all its pixels in a quad, unless the model has textures, which would then alias.
func (f *Frame) Shade(y int, row []Quad) {
	clear(row)
	s := shaders.Get().(*shader)
	defer shaders.Put(s)
	s.studio = newStudio(&f.camera)
	above, below := f.Faces[2*y*f.Side:][:2*len(row)], f.Faces[(2*y+1)*f.Side:][:2*len(row)]
	for x := 0; x < len(row); {
		var n int
		if x, n = s.list(above, below, x, !f.textured); n == 0 {
			continue
		}
		s.place(f, n, y)
		f.model.Looks(&s.Looks, n)
		s.light(n)
		for i := 0; f.unlit && i < n; i++ {
			if Unlit(f.model.PieceOf(s.Faces[i]).Material) {
				s.gain[i], s.sheen[i] = 1, 0
				s.Emissive[0][i], s.Emissive[1][i], s.Emissive[2][i] = 0, 0, 0
			}
		}
		s.sum(row, n)
	}
}

// listPortably takes the points of two quads at a time, from x on, until it is nearly full. It returns the next quad, and their number.
func (s *shader) listPortably(above, below []uint32, x int, share bool) (next, n int) {
	shared := bit(share)
	add := func(face uint32, set, repeats uint8) {
		s.Faces[n%mostPoints] = face
		s.points[n%mostPoints] = uint32(x)<<4 | uint32(set)
		n += int(bit(face != NoFace) &^ repeats)
	}
	for ; 2*x < len(above) && (x%2 == 1 || n <= mostPoints-8); x++ {
		a, b, c, d := above[2*x], above[2*x+1], below[2*x], below[2*x+1]
		if a&b&c&d == NoFace {
			continue
		}
		ab, ac, ad := bit(a == b)&shared, bit(a == c)&shared, bit(a == d)&shared
		bc, bd, cd := bit(b == c)&shared, bit(b == d)&shared, bit(c == d)&shared
		add(a, 1|ab<<1|ac<<2|ad<<3, 0)
		add(b, 2|bc<<2|bd<<3, ab)
		add(c, 4|cd<<3, ac|bc)
		add(d, 8, ad|bd|cd)
	}
	return x, n
}

// placePortably puts each of n points on its face, in the middle of its pixels.
func (s *shader) placePortably(f *Frame, n, y int) {
	for i, point := range s.points[:n] {
		count := float32(bits.OnesCount32(point & 0b1111))
		across, down := 0.5+float32(bits.OnesCount32(point&0b1010))/count, 0.5+float32(bits.OnesCount32(point&0b1100))/count
		v := f.onScreen(s.Faces[i])
		s.U[i], s.V[i], s.facing[i] = weights(&v[0], &v[1], &v[2], float32(point>>4*2)+across, float32(2*y)+down)
		s.counts[i] = count
	}
}

// sumPortably adds n lit points to their quads.
func (s *shader) sumPortably(row []Quad, n int) {
	for i, point := range s.points[:n] {
		q := &row[point>>4]
		count, sheen := s.counts[i], s.sheen[i]
		base := mesh.Vec3{X: s.Base[0][i], Y: s.Base[1][i], Z: s.Base[2][i]}.Scale(count)
		glow := mesh.Vec3{X: s.Emissive[0][i] + sheen, Y: s.Emissive[1][i] + sheen, Z: s.Emissive[2][i] + sheen}
		q.Lit = q.Lit.Add(base.Scale(s.gain[i]).Add(glow.Scale(count)))
		q.Base = q.Base.Add(base)
		q.Covered += count
	}
}
