package obj

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/mesh"
)

// smoothed gives a triangle's corners that have no normal that of their smoothing group.
func (r *reader) smoothed(corners []corner) {
	if r.smoothing == 0 {
		return
	}
	at := func(k int) mesh.Vec3 { return r.positions[corners[k%3].position-1] }
	for k, c := range corners {
		if c.normal != 0 {
			continue
		}
		key := [2]int{r.smoothing, int(c.position)}
		if r.smoothAt[key] == 0 {
			r.smooth = append(r.smooth, mesh.Vec3{})
			r.smoothAt[key] = int32(len(r.smooth))
		}
		// Weighting by angle makes the sum the same however a polygon is cut.
		n := r.smoothAt[key]
		a := at(k + 1).Sub(at(k)).Unit()
		b := at(k + 2).Sub(at(k)).Unit()
		if angle := math.Atan2(float64(a.Cross(b).Len()), float64(a.Dot(b))); angle > 0 {
			r.smooth[n-1] = r.smooth[n-1].Add(a.Cross(b).Unit().Scale(float32(angle)))
		}
		corners[k].normal = -n
	}
}

// geometry gives each corner a vertex. With wide set, colours run to 255.
func (r *reader) geometry(corners []corner, wide bool) *mesh.Mesh {
	g := &mesh.Mesh{Indices: make([]uint32, 0, len(corners)), Positions: make([]mesh.Vec3, 0, len(corners))}
	for i, c := range corners {
		g.Indices = append(g.Indices, uint32(i))
		g.Positions = append(g.Positions, r.positions[c.position-1])
	}
	add := func(name string, width int, has func(corner) bool, value func(i int, c corner) mesh.Vec3) {
		if !slices.ContainsFunc(corners, has) {
			return
		}
		a := mesh.Attribute{Name: name, Width: width, Values: make([]float32, 0, width*len(corners))}
		for i, c := range corners {
			v := value(i, c)
			a.Values = append(a.Values, []float32{v.X, v.Y, v.Z}[:width]...)
		}
		g.Attributes = append(g.Attributes, a)
	}
	coloured := func(c corner) bool { return int(c.position) <= len(r.colours) && r.colours[c.position-1].X >= 0 }
	add(mesh.Color, 3, coloured, func(_ int, c corner) mesh.Vec3 {
		if !coloured(c) {
			return mesh.Vec3{X: 1, Y: 1, Z: 1}
		}
		v := r.colours[c.position-1]
		if wide {
			v = v.Scale(1.0 / 255)
		}
		return mesh.Vec3{X: format.Linear(float64(v.X)), Y: format.Linear(float64(v.Y)), Z: format.Linear(float64(v.Z))}
	})
	add(mesh.Normal, 3, func(c corner) bool { return c.normal != 0 }, func(i int, c corner) mesh.Vec3 {
		if c.normal > 0 {
			return r.normals[c.normal-1]
		} else if c.normal < 0 {
			return r.smooth[-c.normal-1].Unit()
		}
		f := g.Positions[i-i%3:]
		return f[1].Sub(f[0]).Cross(f[2].Sub(f[0])).Unit()
	})
	add("TEXCOORD_0", 2, func(c corner) bool { return c.uv > 0 }, func(_ int, c corner) mesh.Vec3 {
		if c.uv == 0 {
			return mesh.Vec3{}
		}
		return mesh.Vec3{X: r.uvs[c.uv-1].X, Y: 1 - r.uvs[c.uv-1].Y}
	})
	return g
}
