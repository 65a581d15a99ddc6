package render

import "math"

// NoFace marks a pixel that nothing covers.
const NoFace = math.MaxUint32

const (
	farthest = math.MaxFloat32
	// slack widens each face by a share of itself, so that no pixel slips between two.
	slack = 1e-4
)

// A vertex lies on the screen, in pixels: Y is down and Z is away from the camera.
type vertex struct{ X, Y, Z, _ float32 }

// A layer holds the nearest face at each pixel of a square picture, and its depth.
type layer struct {
	depths []float32
	faces  []uint32
	// toward is 1, or -1 to see the picture from behind. Depths are multiplied by it.
	toward float32
}

// newLayer leaves room for the vector code's blocks of 4 x 2 pixels to overhang.
func newLayer(side int, toward float32) layer {
	n := side * side
	return layer{make([]float32, n, n+side+4), make([]uint32, n, n+side+4), toward}
}

func (l *layer) clear() {
	const chunk = 1 << 9
	depths, faces := l.depths[:min(chunk, len(l.depths))], l.faces[:min(chunk, len(l.faces))]
	for i := range depths {
		depths[i], faces[i] = farthest, NoFace
	}
	for at := chunk; at < len(l.depths); at += chunk {
		copy(l.depths[at:], depths)
		copy(l.faces[at:], faces)
	}
}

// A batch is some faces to draw.
type batch struct {
	screen  []vertex
	indices []uint32
	// first is the number of the first face.
	first, side uint32
	// front and back take the faces that turn that side to the camera. An empty layer leaves them out.
	front, back layer
}

// span returns the range of pixels whose centres lie between three coordinates.
func span(a, b, c, side float32) (from, to int) {
	low, high := min(a, b, c)+0.4999, max(a, b, c)+0.5001
	if !(low < high) {
		return 0, 0
	}
	return int(min(max(low, 0), side)), int(min(max(high, 0), side))
}

// fillPortably draws the batch, at the pixels where covers agrees if it is set.
// Of two faces at one depth the first shows, so the order of drawing does not matter.
// The conversions keep products from fusing, so that it rounds as fillVectors does.
func (b *batch) fillPortably(covers func(face uint32, x, y int, u, v float32) bool) {
	side := float32(b.side)
	for at, face := 0, b.first; at+2 < len(b.indices); at, face = at+3, face+1 {
		p, q, r := &b.screen[b.indices[at]], &b.screen[b.indices[at+1]], &b.screen[b.indices[at+2]]
		top, bottom := span(p.Y, q.Y, r.Y, side)
		if top >= bottom {
			continue
		}
		abX, abY, acX, acY := q.X-p.X, q.Y-p.Y, r.X-p.X, r.Y-p.Y
		area := float32(abX*acY) - float32(abY*acX)
		into := &b.front
		if area > 0 {
			into = &b.back
		}
		if into.depths == nil {
			continue
		}
		left, right := span(p.X, q.X, r.X, side)
		uX, uY, vX, vY := acY/area, -acX/area, -abY/area, abX/area
		z, zU, zV := float32(p.Z*into.toward), float32((q.Z-p.Z)*into.toward), float32((r.Z-p.Z)*into.toward)
		in := box{left, top, right, bottom}
		rows := wholeRows(in)
		if (right-left)*(bottom-top) > smallBox {
			if area == 0 {
				continue
			}
			rows.narrow(in, p, float64(uX), float64(uY), float64(vX), float64(vY))
		}
		for y, from, to := rows.seek(in, top); y < bottom; y, from, to = rows.seek(in, y+1) {
			down := float32(y) + 0.5 - p.Y
			rowU, rowV := float32(down*uY), float32(down*vY)
			for x := from; x < to; x++ {
				across := float32(x) + 0.5 - p.X
				u, v := float32(across*uX)+rowU, float32(across*vX)+rowV
				if !(u >= -slack && v >= -slack && u+v <= 1+slack) {
					continue
				}
				i := y*int(b.side) + x
				depth := z + float32(u*zU) + float32(v*zV)
				nearer := depth < into.depths[i] || depth == into.depths[i] && int32(face) < int32(into.faces[i])
				if nearer && (covers == nil || covers(face, x, y, u, v)) {
					into.depths[i], into.faces[i] = depth, face
				}
			}
		}
	}
}
