package scene

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/parallel"
	"github.com/voxkiln/voxkiln/mesh"
)

// An Instance is one drawing of a mesh.
type Instance struct {
	Node *Node
	Mesh *Mesh
	// World takes the mesh to the scene. A skinned mesh follows its joints and
	// not its node: World is then what the first joint does to it, which in the
	// bind pose is what every joint does.
	World mesh.Matrix

	// joints take a skinned mesh to the scene, one matrix a joint.
	joints []mesh.Matrix
}

// Instances returns everything that the default scene draws, in the order of
// Nodes, with one entry for each copy of an instanced node.
func (s *Scene) Instances() []Instance {
	var out []Instance
	worlds := s.Worlds()
	poses := map[*Skin][]mesh.Matrix{}
	for _, n := range (&Scene{Roots: s.Roots}).Nodes() {
		world := worlds[n]
		switch {
		case n.Mesh == nil:
		case n.Skin != nil && len(n.Skin.Joints) > 0:
			if poses[n.Skin] == nil {
				poses[n.Skin] = n.Skin.pose(worlds)
			}
			out = append(out, Instance{Node: n, Mesh: n.Mesh, World: poses[n.Skin][0], joints: poses[n.Skin]})
		case n.Instancing != nil:
			for i := range n.Instancing.Count {
				out = append(out, Instance{Node: n, Mesh: n.Mesh, World: world.Mul(new(n.Instancing.Local(i)))})
			}
		default:
			out = append(out, Instance{Node: n, Mesh: n.Mesh, World: world})
		}
	}
	return out
}

// Worlds returns the transform from each node to its scene.
func (s *Scene) Worlds() map[*Node]mesh.Matrix {
	worlds := map[*Node]mesh.Matrix{}
	for _, n := range s.Nodes() {
		world, placed := worlds[n]
		if !placed {
			world = n.Local()
			worlds[n] = world
		}
		for _, child := range n.Children {
			worlds[child] = world.Mul(new(child.Local()))
		}
	}
	return worlds
}

func (k *Skin) pose(worlds map[*Node]mesh.Matrix) []mesh.Matrix {
	joints := make([]mesh.Matrix, len(k.Joints))
	for i, joint := range k.Joints {
		world, placed := worlds[joint]
		if !placed {
			world = joint.Local()
		}
		if i < len(k.InverseBinds) {
			world = world.Mul(&k.InverseBinds[i])
		}
		joints[i] = world
	}
	return joints
}

// Positions returns where a viewer draws the vertices of p, a primitive of
// i.Mesh, when no clip plays: morphed by the resting weights, then skinned or
// transformed. When nothing moves them, it returns the primitive's own slice.
func (i Instance) Positions(p *Primitive) []mesh.Vec3 {
	g := p.Geometry
	morphs, bindings := i.morphs(g, mesh.Position), i.bindings(g)
	if len(morphs) == 0 && len(bindings) == 0 && i.World == mesh.Identity() {
		return g.Positions
	}
	out := slices.Clone(g.Positions)
	parallel.Ranges(len(out), 1<<15, func(lo, hi int) {
		for v := uint32(lo); v < uint32(hi); v++ {
			at := out[v]
			for _, m := range morphs {
				at = at.Add(m.offsets.Vec3(v).Scale(m.weight))
			}
			out[v] = i.place(at, v, bindings)
		}
	})
	return out
}

// Frozen returns the geometry of p as Positions places it, with its normals and tangents turned to match.
func (i Instance) Frozen(p *Primitive) *mesh.Mesh {
	g := p.Geometry
	out, bindings := &mesh.Mesh{Positions: i.Positions(p), Indices: g.Indices}, i.bindings(g)
	for _, a := range g.Attributes {
		if a.Target > 0 {
			continue
		}
		if a.Name == mesh.Normal || a.Name == mesh.Tangent {
			a.Values = slices.Clone(a.Values)
			i.turn(&a, i.morphs(g, a.Name), bindings)
		}
		out.Attributes = append(out.Attributes, a)
	}
	return out
}

// turn morphs and skins directions. Like a viewer's shader, it takes joints to scale evenly.
func (i *Instance) turn(a *mesh.Attribute, morphs []morph, bindings mesh.Influences) {
	linear := Instance{World: i.World, joints: slices.Clone(i.joints)}
	for k := range linear.joints {
		clear(linear.joints[k][12:15])
	}
	if inverse, ok := i.World.Inverse(); ok && a.Name == mesh.Normal {
		for k := range 9 {
			linear.World[k/3*4+k%3] = inverse[k%3*4+k/3]
		}
	}
	clear(linear.World[12:15])
	parallel.Ranges(len(a.Values)/a.Width, 1<<15, func(lo, hi int) {
		for v := uint32(lo); v < uint32(hi); v++ {
			d := a.Vec3(v)
			for _, m := range morphs {
				d = d.Add(m.offsets.Vec3(v).Scale(m.weight))
			}
			d = linear.place(d, v, bindings).Unit()
			copy(a.At(v), []float32{d.X, d.Y, d.Z})
		}
	})
}

type morph struct {
	offsets *mesh.Attribute
	weight  float32
}

// morphs returns an attribute's offsets whose resting weight is not zero.
func (i *Instance) morphs(g *mesh.Mesh, name string) []morph {
	var weights []float32
	if i.Node != nil && len(i.Node.Weights) > 0 {
		weights = i.Node.Weights
	} else if i.Mesh != nil {
		weights = i.Mesh.Weights
	}
	var out []morph
	for k := range g.Attributes {
		a := &g.Attributes[k]
		if a.Name == name && a.Target > 0 && a.Target <= len(weights) && weights[a.Target-1] != 0 {
			out = append(out, morph{a, weights[a.Target-1]})
		}
	}
	return out
}

func (i *Instance) bindings(g *mesh.Mesh) mesh.Influences {
	if len(i.joints) == 0 {
		return nil
	}
	return g.Influences()
}

// place takes vertex v from the mesh to the scene. World places a vertex that no joint holds.
func (i *Instance) place(at mesh.Vec3, v uint32, bindings mesh.Influences) mesh.Vec3 {
	var (
		sum   mesh.Vec3
		total float32
	)
	for _, b := range bindings {
		joints := b.Joints.At(v)
		for k, weight := range b.Weights.At(v) {
			if j := int(joints[k]); weight > 0 && j >= 0 && j < len(i.joints) {
				sum = sum.Add(i.joints[j].Point(at).Scale(weight))
				total += weight
			}
		}
	}
	if total < 1e-20 {
		return i.World.Point(at)
	}
	return sum.Scale(1 / total)
}

// Deforms reports whether a skin or a morph target can change the instance's shape.
func (i Instance) Deforms() bool { return len(i.joints) > 0 || len(i.Mesh.Weights) > 0 }
