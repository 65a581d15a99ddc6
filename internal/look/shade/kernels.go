package shade

import (
	"math"

	"github.com/voxkiln/voxkiln/mesh"
)

// These are the portable forms of the loops over columns. Each has a twin in
// assembly that gives the same bits, which is why they forbid fused products.

// lanes is how many points a kernel takes at a time.
const lanes = 8

// A run is some points of one piece, a whole number of times lanes.
type run struct {
	from, to int
	corners  *[3][MostLooks]uint32
	u, v     *Column
	// highest is the greatest of the corners.
	highest uint32
}

// A grid is what the kernels need of a texture that they can filter.
type grid struct {
	pix    []uint8
	stride int
	// levels decodes the first curved channels. The rest are taken as they are, from 0 to 255.
	levels *[256]float32
	curved int
	axes   [2]axis
	tone   tone
}

// An axis takes a UV to texels from the first one's centre.
type axis struct {
	perU, perV, offset float32
	// frequency is 1 over period where the image repeats, and otherwise 0. last is the last texel.
	frequency, period, last float32
}

func (a *axis) place(u, v float32) (x float32, inside bool) {
	x = float32(u*a.perU) + float32(v*a.perV) + a.offset
	x -= float32(float32(math.Floor(float64(x*a.frequency))) * a.period)
	return x, x >= 0 && x < a.last
}

func (r *run) fillPortable(into *Column, x float32) {
	for i := r.from; i < r.to; i++ {
		into[i] = x
	}
}

// combinePortable sets into to a*b + c.
func (r *run) combinePortable(into, a, b, c *Column) {
	for i := r.from; i < r.to; i++ {
		into[i] = float32(a[i]*b[i]) + c[i]
	}
}

// blendPortable sets into to the first channels of an attribute, each times its scale. It spoils the other columns.
func (r *run) blendPortable(into *[4]*Column, from *mesh.Attribute, channels int, scale *[4]float32) {
	for k, column := range into[:channels] {
		values := from.Values[k:]
		width := from.Width
		for i := r.from; i < r.to; i++ {
			a, b, c := values[int(r.corners[0][i])*width], values[int(r.corners[1][i])*width], values[int(r.corners[2][i])*width]
			column[i] = (a + float32((b-a)*r.u[i]) + float32((c-a)*r.v[i])) * scale[k]
		}
	}
}

// tiny keeps a vector of no length at zero.
const tiny = 1e-36

func (r *run) normalisePortable(c *[3]Column) {
	for i := r.from; i < r.to; i++ {
		n := get(c, i)
		put(c, i, n.Scale(1/float32(math.Sqrt(float64(float32(n.X*n.X)+float32(n.Y*n.Y)+float32(n.Z*n.Z)+tiny)))))
	}
}

// filterPortable blends four texels for each UV. It sets a bit in left for each
// point that does not lie between four, and gives that one the first texel.
func (r *run) filterPortable(into *[4]Column, uv *[3]Column, g *grid, channels int, left *[MostLooks / lanes]uint8) {
	for i := r.from; i < r.to; i++ {
		x, across := g.axes[0].place(uv[0][i], uv[1][i])
		y, down := g.axes[1].place(uv[0][i], uv[1][i])
		if !across || !down {
			x, y = 0, 0
			left[(i-r.from)/lanes] |= 1 << ((i - r.from) % lanes)
		}
		at := int(y)*g.stride + 4*int(x)
		above, below := (*[8]uint8)(g.pix[at:]), (*[8]uint8)(g.pix[at+g.stride:])
		x, y = x-float32(int(x)), y-float32(int(y))
		for k := range channels {
			a, b, c, d := float32(above[k]), float32(above[k+4]), float32(below[k]), float32(below[k+4])
			if k < g.curved {
				a, b, c, d = g.levels[above[k]], g.levels[above[k+4]], g.levels[below[k]], g.levels[below[k+4]]
			}
			a, c = a+float32((b-a)*x), c+float32((d-c)*x)
			into[k][i] = float32((a+float32((c-a)*y))*g.tone.gain[k]) + g.tone.bias[k]
		}
	}
}
