package format

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// Triangulate calls emit with three places in corners for each triangle of a
// polygon, which may be concave. It clips ears, and falls back on a fan where
// the outline crosses itself or is too long for that.
func Triangulate(corners []mesh.Vec3, emit func(a, b, c int)) {
	const longest = 1000
	left := make([]int, 0, 8)
	var normal mesh.Vec3
	for i := range corners {
		left, normal = append(left, i), normal.Add(corners[i].Sub(corners[0]).Cross(corners[(i+1)%len(corners)].Sub(corners[0])))
	}
	turn := func(a, b, c int) float32 {
		return corners[b].Sub(corners[a]).Cross(corners[c].Sub(corners[a])).Dot(normal)
	}
	for at, tried := 1, 0; len(left) > 3 && len(left) <= longest && tried < len(left); {
		at %= len(left)
		a, b, c := left[(at+len(left)-1)%len(left)], left[at], left[(at+1)%len(left)]
		blocks := func(p int) bool {
			return corners[p] != corners[a] && corners[p] != corners[b] && corners[p] != corners[c] && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0
		}
		if turn(a, b, c) > 0 && !slices.ContainsFunc(left, blocks) {
			emit(a, b, c)
			left, tried = slices.Delete(left, at, at+1), 0
		} else {
			at, tried = at+1, tried+1
		}
	}
	for i := 2; i < len(left); i++ {
		emit(left[0], left[i-1], left[i])
	}
}

// Linear returns the linear light of an sRGB level from 0 to 1, which is what formats other than glTF store.
func Linear(level float64) float32 {
	if level <= 0.04045 {
		return float32(level / 12.92)
	}
	return float32(math.Pow((level+0.055)/1.055, 2.4))
}

// Matte returns the material of a format that has none. glTF's own default is bare metal.
func Matte() *scene.Material {
	m := scene.DefaultMaterial()
	m.Metallic, m.Roughness = 0, 0.8
	return m
}

// Single returns the scene of one primitive.
func Single(name string, g *mesh.Mesh, m *scene.Material) *scene.Scene {
	label := scene.Label{Name: name}
	return &scene.Scene{Roots: []*scene.Node{{Label: label, Mesh: &scene.Mesh{Label: label, Primitives: []*scene.Primitive{{Geometry: g, Material: m}}}}}}
}

// CostOf measures a scene as it is in memory, for formats that a game does not load as they are.
func CostOf(s *scene.Scene, fileBytes int64) scene.Cost {
	cost := scene.Cost{FileBytes: fileBytes}
	for _, m := range s.Meshes() {
		for _, p := range m.Primitives {
			g := p.Geometry
			cost.Triangles, cost.Vertices, cost.DrawCalls = cost.Triangles+int64(g.Triangles()), cost.Vertices+int64(len(g.Positions)), cost.DrawCalls+1
			cost.GPUBytes += 4 * int64(len(g.Indices)+3*len(g.Positions))
			for _, a := range g.Attributes {
				cost.GPUBytes += 4 * int64(len(a.Values))
			}
		}
	}
	for _, image := range s.Images() {
		cost.GPUBytes, cost.TextureSize = cost.GPUBytes+image.GPUBytes(), max(cost.TextureSize, int64(image.Width), int64(image.Height))
	}
	return cost
}
