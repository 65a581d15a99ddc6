package reduce

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// A framework is some batches as one mesh with a vertex for each point, so that none can tear.
type framework struct {
	*mesh.Mesh
	points map[mesh.Vec3]uint32
	// reach is how far each may move: a few times its tolerance, or not at all if another primitive has it too.
	reach []float32
}

func newFramework(d *draft, members []*batch, u use) *framework {
	const tolerances = 3
	f := &framework{Mesh: &mesh.Mesh{}, points: map[mesh.Vec3]uint32{}}
	own, perMetre := map[*scene.Primitive]bool{}, float32(1/scaleOf(&u.largest.World))
	for _, b := range members {
		own[b.Primitive] = true
		g := b.Geometry
		tolerance := g.Attribute(mesh.Tolerance)
		for _, v := range g.Indices {
			point, found := f.points[g.Positions[v]]
			if !found {
				point = uint32(len(f.Positions))
				f.points[g.Positions[v]] = point
				f.Positions, f.reach = append(f.Positions, g.Positions[v]), append(f.reach, math.MaxFloat32)
			}
			f.Indices = append(f.Indices, point)
			f.reach[point] = min(f.reach[point], tolerances*perMetre*tolerance.Values[v])
		}
	}
	for _, other := range usesOf(d.Shown()) {
		for _, p := range other.largest.Mesh.Primitives {
			if own[p] || other.largest.World != u.largest.World {
				continue
			}
			for _, at := range p.Geometry.Positions {
				if point, found := f.points[at]; found {
					f.reach[point] = 0
				}
			}
		}
	}
	return f
}

// move gives the batches the framework's positions.
func (f *framework) move(members []*batch) {
	for _, b := range members {
		moved := slices.Clone(b.Geometry.Positions)
		for v, at := range moved {
			if point, found := f.points[at]; found {
				moved[v] = f.Positions[point]
			}
		}
		b.Geometry = new(*b.Geometry)
		b.Geometry.Positions = moved
	}
}
