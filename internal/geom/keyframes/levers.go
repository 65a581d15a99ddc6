package keyframes

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// socketShare of the model's size is what any node is taken to carry, since a game may attach something to it.
const socketShare = 0.1

// hiddenScale marks a node that is only out of sight, until a game gives it its size.
const hiddenScale = 1e-5

// A limb bounds what one node does in any clip.
type limb struct {
	parent *limb
	// offset and scale are the largest that the node has. outer is the largest scale of its parent in the world.
	offset, scale, outer float64
	// reach is the distance to the furthest point that the node moves, in its own units.
	reach float64
}

// levers turn errors in channels into distances in the world.
type levers struct {
	nodes []*scene.Node
	limbs map[*scene.Node]*limb
	// morphs holds the longest offset of each of a mesh's targets, and skinned its largest scale through a skin.
	morphs  map[*scene.Mesh][]float64
	skinned map[*scene.Node]float64
	socket  float64
}

func length(v []float32) float64 { return float64(mesh.Vec3{X: v[0], Y: v[1], Z: v[2]}.Len()) }

func largest(v []float32) float64 { return float64(max(slices.Max(v), -slices.Min(v))) }

// stretch returns the length of a transform's longest axis.
func stretch(m *mesh.Matrix) (most float64) {
	for column := range slices.Chunk(m[:12], 4) {
		most = max(most, math.Hypot(math.Hypot(column[0], column[1]), column[2]))
	}
	return most
}

func measure(s *scene.Scene) *levers {
	l := &levers{nodes: s.Nodes(), limbs: map[*scene.Node]*limb{}, morphs: map[*scene.Mesh][]float64{}, skinned: map[*scene.Node]float64{}}
	for _, n := range l.nodes {
		local := n.Local()
		l.limbs[n] = &limb{offset: float64(local.Point(mesh.Vec3{}).Len()), scale: stretch(&local), outer: 1}
	}
	for _, clip := range s.Clips {
		for _, c := range moving(clip) {
			for i, b := 0, l.limbs[c.Node]; i < len(c.Sampler.Times); i++ {
				switch c.Path {
				case scene.PathTranslation:
					b.offset = max(b.offset, length(c.Sampler.Key(i)))
				case scene.PathScale:
					b.scale = max(b.scale, largest(c.Sampler.Key(i)))
				}
			}
		}
	}
	for _, n := range l.nodes {
		b := l.limbs[n]
		if b.scale < hiddenScale {
			b.scale = 1
		}
		for _, child := range n.Children {
			l.limbs[child].parent = b
			l.limbs[child].outer = b.outer * b.scale
		}
	}
	l.socket = socketShare * Size(s)
	for _, n := range l.nodes {
		if b := l.limbs[n]; b.outer*b.scale > 0 {
			b.reach = max(b.reach, l.socket/(b.outer*b.scale))
		}
		if n.Mesh != nil {
			l.addMesh(n)
		}
	}
	for _, n := range slices.Backward(l.nodes) {
		if b := l.limbs[n]; b.parent != nil {
			b.parent.reach = max(b.parent.reach, b.offset+b.scale*b.reach)
		}
	}
	return l
}

// Size returns the diagonal of the scene's bounds at rest.
func Size(s *scene.Scene) float64 {
	box := mesh.EmptyBox()
	for _, in := range s.Instances() {
		for _, p := range in.Mesh.Primitives {
			box = box.Union(mesh.Bounds(in.Positions(p)))
		}
	}
	return float64(box.Size().Len())
}

// addMesh extends the reach of the nodes that carry n's mesh.
func (l *levers) addMesh(n *scene.Node) {
	morphs := make([]float64, len(n.Mesh.Weights))
	for _, p := range n.Mesh.Primitives {
		for _, a := range p.Geometry.Attributes {
			for v := 0; a.Name == mesh.Position && v < len(a.Values); v += 3 {
				morphs[a.Target-1] = max(morphs[a.Target-1], length(a.Values[v:]))
			}
		}
	}
	l.morphs[n.Mesh] = morphs
	var morphed, own float64
	for _, offset := range morphs {
		morphed += offset
	}
	for _, p := range n.Mesh.Primitives {
		if n.Skin != nil {
			l.addSkin(n, p.Geometry, morphed)
			continue
		}
		for _, at := range p.Geometry.Positions {
			own = max(own, float64(at.Len())+morphed)
		}
	}
	b := l.limbs[n]
	b.reach = max(b.reach, own)
	for i := 0; n.Instancing != nil && i < n.Instancing.Count; i++ {
		local := n.Instancing.Local(i)
		b.reach = max(b.reach, float64(local.Point(mesh.Vec3{}).Len())+stretch(&local)*own)
	}
}

func (l *levers) addSkin(n *scene.Node, g *mesh.Mesh, morphed float64) {
	binds := n.Skin.InverseBinds
	furthest := make([]float64, len(n.Skin.Joints))
	if binds == nil {
		binds = slices.Repeat([]mesh.Matrix{mesh.Identity()}, len(furthest))
	}
	for _, set := range g.Influences() {
		for i, weight := range set.Weights.Values {
			if joint := int(set.Joints.Values[i]); weight > 0 {
				furthest[joint] = max(furthest[joint], float64(binds[joint].Point(g.Positions[i/set.Weights.Width]).Len()))
			}
		}
	}
	for joint, distance := range furthest {
		if b := l.limbs[n.Skin.Joints[joint]]; b != nil {
			b.reach = max(b.reach, distance+stretch(&binds[joint])*morphed)
			l.skinned[n] = max(l.skinned[n], b.outer*b.scale*stretch(&binds[joint]))
		}
	}
}

// of returns the levers of a channel's track.
func (l *levers) of(c *scene.Channel) []float64 {
	b := l.limbs[c.Node]
	switch c.Path {
	case scene.PathTranslation:
		return []float64{b.outer}
	case scene.PathRotation:
		return []float64{b.outer * b.scale * b.reach}
	case scene.PathScale:
		return []float64{b.outer * b.reach}
	}
	out := slices.Clone(l.morphs[c.Node.Mesh])
	for i := range out {
		// A target may change colours or normals, which move nothing.
		out[i] = max(l.socket, out[i]*max(b.outer*b.scale, l.skinned[c.Node]))
	}
	return out
}

// crowding returns, for each node, the most of the channels that lie on any line
// of descent through it. Their errors add up, so they share the tolerance. A
// skinned mesh's morphs add to the errors of any joint.
func (l *levers) crowding(channels []*scene.Channel) map[*scene.Node]float64 {
	own := map[*scene.Node]float64{}
	above := map[*scene.Node]float64{}
	below := map[*scene.Node]float64{}
	var morphs, most float64
	for _, c := range channels {
		if c.Path == scene.PathWeights && c.Node.Skin != nil {
			morphs = 1
		} else {
			own[c.Node]++
		}
	}
	for _, n := range l.nodes {
		for _, child := range n.Children {
			above[child] = above[n] + own[n]
		}
	}
	for _, n := range slices.Backward(l.nodes) {
		for _, child := range n.Children {
			below[n] = max(below[n], own[child]+below[child])
		}
		most = max(most, own[n]+below[n])
	}
	counts := map[*scene.Node]float64{}
	for _, c := range channels {
		counts[c.Node] = above[c.Node] + own[c.Node] + below[c.Node] + morphs
		if c.Node.Skin != nil {
			counts[c.Node] = most + morphs
		}
	}
	return counts
}
