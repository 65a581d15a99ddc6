package reduce

import (
	"cmp"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/gate"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
)

const (
	// Keeping the shape of small parts may take partShare of the faces, and that of small shells shellShare.
	partShare, shellShare = 0.25, 0.04
	// Each gets fewestFaces, and none is promised over a mostShare of all faces.
	fewestFaces, mostShare = parts.FewestFaces, 1. / 60
	// A ball stops at about n faces under a tolerance of ballTolerance/n of its size.
	ballTolerance = 0.4
	// Each step of firmness doubles a primitive's share of the faces, or divides its shells' tolerance by firmerTolerance.
	firmerTolerance = 2.5
	// A margin on sizes allows for this being a coarser copy of the source that the gate measures.
	margin = 0.8
)

// A guard stops error alone from deciding which faces go, as that would erase a button before it touched the ship.
type guard struct {
	faces int
	// level is set if what is too small to show may go, and mayLose if anything may.
	level, mayLose bool
	// again is set for a draft that has been guarded before, whose guidance can only tighten.
	again bool
	// firmness counts how often each primitive has failed the gate.
	firmness map[gate.Weakness]int
}

// A ward is a primitive or a shell whose shape is kept.
type ward struct {
	parts.Extent
	copies int
	// tolerances are those of its shells.
	tolerances []float32
	optional   bool
}

// apply gives every primitive that may change a mesh.Tolerance, and multiplies its mesh.Importance by its weight.
func (g guard) apply(d *draft) {
	defer d.Grow()()
	diagonal := float64(scene.Bounds(d.Shown()).Size().Len())
	var smallest float64
	if g.level {
		smallest = parts.SmallestShown(diagonal, g.faces)
	}
	var primitives, shells, crowds []ward
	crowded := 0
	var finish []func()
	places := parts.Places(d.Scene)
	for _, u := range usesOf(d.AllInstances()) {
		in := u.largest.From([3]float64(u.largest.World[12:]))
		own, _ := in.Mesh.Surfaces()
		for _, p := range slices.DeleteFunc(own, func(p *scene.Primitive) bool { return p.Locked }) {
			positions := in.Positions(p)
			layout := parts.LayOut(positions, p.Geometry.Indices)
			tolerances := slices.Repeat([]float32{float32(max(diagonal, layout.Whole.Diagonal, 1e-20))}, len(layout.Shells))
			primitives = append(primitives, ward{layout.Whole, u.count, tolerances, g.mayLose || layout.Whole.Diagonal < smallest})
			if len(layout.Shells) > 1 { // Scattered pieces could all go within the tolerance of the whole, so the broadest stays.
				at := slices.Index(layout.Shells, slices.MaxFunc(layout.Shells, func(a, b parts.Extent) int {
					return cmp.Compare(a.Breadth(), b.Breadth())
				}))
				primitives = append(primitives, ward{layout.Shells[at], u.count, tolerances[at : at+1], true})
			}
			shells = append(shells, shellsOf(p, layout, u.count, tolerances, smallest)...)
			crowd := layout.Crowd(positions, p.Geometry.Indices)
			if members := membersOf(crowd, layout, u.count, tolerances, smallest); len(members) > 0 {
				crowds = append(crowds, members...)
				crowded += crowd.Faces * u.count
			}
			finish = append(finish, func() {
				for _, i := range crowd.Shells {
					tolerances[i] *= firmer(g.firmness[gate.Weakness{Place: places[p], Crowd: true}])
				}
				g.hold(p, places[p], layout.ShellOf, tolerances)
			})
		}
	}
	g.protect(g.affordable(primitives), partShare, diagonal, smallest)
	g.protect(g.notable(shells), shellShare, diagonal, smallest)
	if crowded <= parts.CrowdFaces(g.faces) {
		g.protect(crowds, partShare, diagonal, smallest)
	}
	for _, do := range finish {
		do()
	}
}

// shellsOf returns the shells that might be kept. A crumb is optional, unless it is buried, and then it is left out.
func shellsOf(p *scene.Primitive, layout parts.Layout, copies int, tolerances []float32, smallest float64) (shells []ward) {
	if len(layout.Shells) == 1 {
		return nil
	}
	buried := buriedShells(p.Geometry, layout.ShellOf, len(layout.Shells))
	for i, extent := range layout.Shells {
		crumb := extent.Diagonal < margin*max(parts.NotableShare*layout.Whole.Diagonal, smallest)
		debris := crumb && buried[i]
		if extent.Area > 0 && !debris {
			shells = append(shells, ward{extent, copies, tolerances[i : i+1], crumb})
		}
	}
	return shells
}

// membersOf returns the shells of a crowd that show.
func membersOf(crowd parts.Crowd, layout parts.Layout, copies int, tolerances []float32, smallest float64) (members []ward) {
	for _, i := range crowd.Shells {
		if layout.Shells[i].Breadth() >= margin*smallest {
			members = append(members, ward{layout.Shells[i], copies, tolerances[i : i+1], false})
		}
	}
	return members
}

func largestFirst(a, b ward) int {
	rank := map[bool]int{true: 1}
	return cmp.Or(rank[a.optional]-rank[b.optional], cmp.Compare(b.Size(), a.Size()))
}

// affordable returns the primitives that must stay, and as many of the others as their share allows.
func (g guard) affordable(primitives []ward) []ward {
	slices.SortStableFunc(primitives, largestFirst)
	left := int(partShare * float64(g.faces))
	return slices.DeleteFunc(primitives, func(w ward) bool {
		left -= fewestFaces * w.copies
		return w.optional && left < 0
	})
}

// notable returns the shells that the gate will judge, or all if they are few, as the details of an authored mesh are.
func (g guard) notable(shells []ward) []ward {
	const facesPerDetail, spare = 100, 2
	if len(shells) <= g.faces/facesPerDetail {
		return shells
	}
	slices.SortStableFunc(shells, largestFirst)
	shells = slices.DeleteFunc(shells, func(w ward) bool { return w.optional })
	return shells[:min(len(shells), parts.NotableShells(g.faces)+spare)]
}

// protect divides a share of the faces evenly among some wards, and gives each the tolerance that keeps about that many.
// A large one is held only loosely, since its error gets it faces. In a level of detail it may move by as much as does not show.
func (g guard) protect(wards []ward, share, diagonal, smallest float64) {
	copies := 0
	for _, w := range wards {
		copies += w.copies
	}
	each := max(fewestFaces, float64(g.faces)*min(share/float64(copies), mostShare))
	for _, w := range wards {
		large := min(1, 2*w.Diagonal/diagonal)
		size := max(w.Size(), min(2*w.Diagonal, 10*smallest))
		tolerance := float32(ballTolerance * ((1-large)/each + large/fewestFaces) * size)
		for i := 0; i < len(w.tolerances) && tolerance > 0; i++ {
			w.tolerances[i] = min(w.tolerances[i], tolerance)
		}
	}
}

// firmer returns what some steps of firmness multiply a tolerance by.
func firmer(steps int) float32 { return float32(math.Pow(firmerTolerance, -float64(steps))) }

// hold sets a primitive's attributes. Faces grow with about the cube root of importance.
func (g guard) hold(p *scene.Primitive, place parts.Place, shellOf []uint32, tolerances []float32) {
	whole, shells := g.firmness[gate.Weakness{Place: place}], g.firmness[gate.Weakness{Place: place, Shells: true}]
	tolerance := mesh.Attribute{Name: mesh.Tolerance, Width: 1, Values: make([]float32, len(shellOf))}
	factor := firmer(shells + min(whole, 1))
	for v, shell := range shellOf {
		tolerance.Values[v] = factor * tolerances[shell]
	}
	weight := float32(math.Pow(cmp.Or(p.Weight, 1)*math.Exp2(float64(whole)), 3))
	if g.again {
		weight = 1
		for v, earlier := range p.Geometry.Attribute(mesh.Tolerance).Values {
			tolerance.Values[v] = min(tolerance.Values[v], earlier)
		}
	}
	importance := mesh.Attribute{Name: mesh.Importance, Width: 1, Values: slices.Repeat([]float32{weight}, len(shellOf))}
	if exposed := p.Geometry.Attribute(mesh.Importance); exposed != nil {
		for v, x := range exposed.Values {
			importance.Values[v] *= x
		}
	}
	p.DropAttributes(isGuidance)
	p.Geometry.Attributes = append(p.Geometry.Attributes, importance, tolerance)
}

// isGuidance reports whether an attribute only steers the reduction, and is not written.
func isGuidance(attribute string) bool {
	return attribute == mesh.Importance || attribute == mesh.Tolerance
}
