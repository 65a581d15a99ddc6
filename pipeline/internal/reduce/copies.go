package reduce

import (
	"slices"

	"github.com/voxkiln/voxkiln/mesh"
)

// distinctParts makes one part of those with equal geometry, so that they come out equal and are stored once.
type distinctParts struct {
	parts []mesh.Part
	// places holds the parts by a few of their numbers.
	places map[fingerprint][]int
}

type fingerprint struct {
	primitives, indices int
	first, middle, last mesh.Vec3
}

// add returns the place of a part, which has some faces.
func (d *distinctParts) add(part mesh.Part) int {
	const mostAlike = 8
	g := part.Primitives[0]
	key := fingerprint{len(part.Primitives), len(g.Indices), g.Positions[0], g.Positions[len(g.Positions)/2],
		g.Positions[len(g.Positions)-1]}
	for _, at := range d.places[key] {
		if slices.EqualFunc(d.parts[at].Primitives, part.Primitives, equalButForGuidance) {
			absorb(&d.parts[at], part)
			return at
		}
	}
	if d.places == nil {
		d.places = map[fingerprint][]int{}
	}
	if len(d.places[key]) < mostAlike {
		d.places[key] = append(d.places[key], len(d.parts))
	}
	d.parts = append(d.parts, part)
	return len(d.parts) - 1
}

// equalButForGuidance also tells pinned meshes from free ones, since only those have an importance.
func equalButForGuidance(a, b *mesh.Mesh) bool {
	alike := func(x, y mesh.Attribute) bool {
		return x.Name == y.Name && x.Target == y.Target && (isGuidance(x.Name) || slices.Equal(x.Values, y.Values))
	}
	return slices.Equal(a.Positions, b.Positions) && slices.Equal(a.Indices, b.Indices) && slices.EqualFunc(a.Attributes, b.Attributes,
		alike)
}

// absorb makes a part stand for a copy too, with the more demanding guidance of the two.
func absorb(part *mesh.Part, copied mesh.Part) {
	own, other := scaleOf(&part.Transform), scaleOf(&copied.Transform)
	largest := max(own, other)
	if other > own {
		part.Transform = copied.Transform
	}
	part.Instances += copied.Instances
	part.Pictured = joinPictured(part.Pictured, copied.Pictured)
	for i, g := range part.Primitives {
		g = &mesh.Mesh{Positions: g.Positions, Indices: g.Indices, Attributes: slices.Clone(g.Attributes)}
		part.Primitives[i] = g
		for k, a := range g.Attributes {
			if !isGuidance(a.Name) {
				continue
			}
			values, theirs := slices.Clone(a.Values), copied.Primitives[i].Attributes[k].Values
			for v := range values {
				if a.Name == mesh.Importance {
					values[v] = max(values[v], theirs[v])
				} else { // A tolerance grows with its copy.
					values[v] = min(values[v]*float32(largest/own), theirs[v]*float32(largest/other))
				}
			}
			g.Attributes[k].Values = values
		}
	}
}
