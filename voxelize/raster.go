package voxelize

import "math"

// speck is the area, in faces of a cell, up to which a triangle is not worth
// cutting once every cell that it may meet is marked. Dense meshes are mostly
// specks, and what one lends to a neighbouring cell the next takes back.
const speck = 1.0 / 16

// A rasteriser cuts triangles into the cells of one beam at a time, and adds
// the colour of each piece to its cell.
type rasteriser struct {
	*lattice
	*beam
	// mostSamples bounds the colour samples for an area of one cell's face.
	mostSamples float64
	// work counts the triangles and pieces since the last checkpoint.
	work int

	face  face
	cell  [3]int
	whole polygon
	// scratch holds, for each axis, the slice in hand and two remainders that take turns.
	scratch [3][3]polygon
}

// A face is the triangle being drawn.
type face struct {
	mesh     *Mesh
	triangle int
	// i and j are the axes of the plane on which the triangle's shadow is largest.
	// Pieces are measured there, from the first corner at (x, y).
	i, j int
	x, y float64
	// stretch takes the signed area of a shadow to the area of the piece.
	stretch float64
	// These take an offset in that plane to the barycentric u and v.
	ux, uy, vx, vy float64
	// density is the colour samples for each unit of area.
	density float64
}

func newRasteriser(l *lattice, shift uint) *rasteriser {
	// Coarse grids have few cells and many texels in each, so they can afford more samples.
	const samplesAcrossGrid, fewest, most = 512, 4, 1024
	across := samplesAcrossGrid / float64(l.longest())
	return &rasteriser{lattice: l, beam: newBeam(l.size[0], shift), mostSamples: min(max(across*across, fewest), most)}
}

// checkpoint reports true after each millisecond or so of work.
func (r *rasteriser) checkpoint() bool {
	if r.work < 1<<14 {
		return false
	}
	r.work = 0
	return true
}

func (r *rasteriser) draw(m *Mesh, triangle int) {
	r.work++
	r.face.mesh, r.face.triangle = m, triangle
	v := m.Indices[3*triangle:][:3]
	a, b, c := &r.whole.p[0], &r.whole.p[1], &r.whole.p[2]
	r.placePoint(a, &m.Positions[v[0]])
	r.placePoint(b, &m.Positions[v[1]])
	r.placePoint(c, &m.Positions[v[2]])
	r.whole.n = 3

	x0, x1 := r.span(a[0], b[0], c[0], 0)
	y0, y1 := r.span(a[1], b[1], c[1], 1)
	z0, z1 := r.span(a[2], b[2], c[2], 2)
	if crossings := (x1 - x0) | (y1 - y0) | (z1 - z0); crossings <= 1 {
		nx, ny, nz := r.normal()
		area := math.Sqrt(nx*nx+ny*ny+nz*nz) / 2
		if crossings == 0 {
			r.cell[0], r.cell[1], r.cell[2] = x0, y0, z0
			r.drawUncut(area)
			return
		}
		if area <= speck && r.marked(Cell{x0, y0, z0}, Cell{x1, y1, z1}) {
			// The cell of the centroid takes it all.
			r.cell[0] = x0 + (x1-x0)*int(one(a[0]+b[0]+c[0] >= float64(3*x1)))
			r.cell[1] = y0 + (y1-y0)*int(one(a[1]+b[1]+c[1] >= float64(3*y1)))
			r.cell[2] = z0 + (z1-z0)*int(one(a[2]+b[2]+c[2] >= float64(3*z1)))
			r.drawUncut(area)
			return
		}
	}
	for k := range 3 {
		p := &r.whole.p[k]
		p[0], p[1], p[2] = snapped(p[0]), snapped(p[1]), snapped(p[2])
	}
	if r.prepare() {
		r.slice(&r.whole, 2)
	}
}

// drawUncut gives the whole triangle to the current cell.
func (r *rasteriser) drawUncut(area float64) {
	switch {
	case area == 0:
	case r.face.mesh.Texels == nil:
		r.paint(1.0/3, 1.0/3, area)
	case r.prepare():
		r.shade(&r.whole)
	}
}

// normal returns the triangle's normal, at the length of twice its area.
func (r *rasteriser) normal() (x, y, z float64) {
	a, b, c := &r.whole.p[0], &r.whole.p[1], &r.whole.p[2]
	bx, by, bz := b[0]-a[0], b[1]-a[1], b[2]-a[2]
	cx, cy, cz := c[0]-a[0], c[1]-a[1], c[2]-a[2]
	return by*cz - bz*cy, bz*cx - bx*cz, bx*cy - by*cx
}

// prepare fills in the face, and reports whether the triangle has an area.
func (r *rasteriser) prepare() bool {
	nx, ny, nz := r.normal()
	i, j, shadow := 1, 2, nx
	if math.Abs(ny) > math.Abs(shadow) {
		i, j, shadow = 2, 0, ny
	}
	if math.Abs(nz) > math.Abs(shadow) {
		i, j, shadow = 0, 1, nz
	}
	length := math.Sqrt(nx*nx + ny*ny + nz*nz)
	if length == 0 {
		return false
	}
	f, inverse := &r.face, 1/shadow
	a, b, c := &r.whole.p[0], &r.whole.p[1], &r.whole.p[2]
	f.i, f.j, f.x, f.y, f.stretch = i, j, a[i], a[j], length*inverse
	f.ux, f.uy = (c[j]-a[j])*inverse, (a[i]-c[i])*inverse
	f.vx, f.vy = (a[j]-b[j])*inverse, (b[i]-a[i])*inverse
	f.density = 0
	if f.mesh.Texels != nil {
		if texels := float64(f.mesh.Texels(f.triangle)); texels > 0 {
			f.density = min(2*texels/length, r.mostSamples)
		}
	}
	return true
}

// slice cuts g into layers of cells along an axis, and those along the axes below it.
func (r *rasteriser) slice(g *polygon, axis int) {
	first, last := g.cells(axis, r.size[axis])
	from, to := max(first, r.low[axis]), min(last, r.high[axis])
	if from > to {
		return
	}
	part, rest, spare := &r.scratch[axis][0], &r.scratch[axis][1], &r.scratch[axis][2]
	if from > first {
		g.split(axis, float64(from), part, rest)
		g, rest, spare = rest, spare, rest
	}
	for layer := from; layer <= to; layer++ {
		piece := g
		if layer < last {
			g.split(axis, float64(layer+1), part, rest)
			piece, g, rest, spare = part, rest, spare, rest
		}
		r.cell[axis] = layer
		switch {
		case piece.n < 3:
		case axis > 0:
			r.slice(piece, axis-1)
		default:
			r.shade(piece)
		}
	}
}

// shade adds the colour of a piece that lies in one cell.
func (r *rasteriser) shade(g *polygon) {
	r.work++
	f := &r.face
	i, j := f.i, f.j
	x0, y0 := g.p[0][i], g.p[0][j]
	x1, y1 := g.p[1][i]-x0, g.p[1][j]-y0
	var twice, momentX, momentY float64
	for k := 2; k < g.n; k++ {
		x2, y2 := g.p[k][i]-x0, g.p[k][j]-y0
		fan := x1*y2 - x2*y1
		twice, momentX, momentY = twice+fan, momentX+fan*(x1+x2), momentY+fan*(y1+y2)
		x1, y1 = x2, y2
	}
	switch area := twice * f.stretch / 2; {
	case area*f.density > 1.5:
		r.scatter(g)
	case area > 0:
		third := 1 / (3 * twice)
		u, v := f.barycentric(x0+momentX*third, y0+momentY*third)
		r.paint(u, v, area)
	}
}

// scatter samples a piece at many points. They follow the additive sequence of
// the plastic number, which spreads evenly and, unlike a lattice, does not beat
// against stripes or checks.
func (r *rasteriser) scatter(g *polygon) {
	const stepS, stepT = 0.7548776662466927, 0.5698402909980532
	f := &r.face
	x0, y0 := g.p[0][f.i], g.p[0][f.j]
	for k := 2; k < g.n; k++ {
		x1, y1 := g.p[k-1][f.i]-x0, g.p[k-1][f.j]-y0
		x2, y2 := g.p[k][f.i]-x0, g.p[k][f.j]-y0
		area := (x1*y2 - x2*y1) * f.stretch / 2
		if area <= 0 {
			continue
		}
		samples := 1 + int(area*f.density)
		r.work += samples
		s, t := 1.0/3, 1.0/3
		for range samples {
			a, b := s, t
			if a+b > 1 {
				a, b = 1-a, 1-b
			}
			u, v := f.barycentric(x0+a*x1+b*x2, y0+a*y1+b*y2)
			r.paint(u, v, area/float64(samples))
			s, t = s+stepS, t+stepT
			s, t = s-float64(int(s)), t-float64(int(t))
		}
	}
}

func (f *face) barycentric(x, y float64) (u, v float32) {
	x, y = x-f.x, y-f.y
	return float32(f.ux*x + f.uy*y), float32(f.vx*x + f.vy*y)
}

// paint adds one sample, which stands for some area, to the current cell.
func (r *rasteriser) paint(u, v float32, area float64) {
	red, green, blue, visible := float32(1), float32(1), float32(1), true
	if color := r.face.mesh.Color; color != nil {
		red, green, blue, visible = color(r.face.triangle, u, v)
	}
	if visible {
		s := r.sumAt(r.cell[0], r.cell[1], r.cell[2])
		s.r += area * float64(red)
		s.g += area * float64(green)
		s.b += area * float64(blue)
		s.area += area
	}
}
