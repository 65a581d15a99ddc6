package scene

import "slices"

// LevelSteps returns, for each node that is one of another's Levels, how many steps it is below that.
func (s *Scene) LevelSteps() map[*Node]int {
	steps := map[*Node]int{}
	for _, n := range s.Nodes() {
		for i, level := range n.Levels {
			steps[level] = i + 1
		}
	}
	return steps
}

// LevelCount returns how many levels of detail the scene has, the finest included.
func (s *Scene) LevelCount() int {
	count := 1
	for _, n := range s.Nodes() {
		count = max(count, 1+len(n.Levels))
	}
	return count
}

// SeatLevels puts the Levels of each node after it among its siblings, and takes them from wherever else they are.
func (s *Scene) SeatLevels() {
	steps := s.LevelSteps()
	s.arrange(func(n *Node) []*Node {
		if steps[n] > 0 {
			return nil
		}
		return append([]*Node{n}, n.Levels...)
	})
}

// AtLevel returns a clone that has only one level of detail, of which 0 is the finest. A node with fewer levels has its last.
func (s *Scene) AtLevel(level int) *Scene {
	out := s.Clone()
	steps := out.LevelSteps()
	out.arrange(func(n *Node) []*Node {
		if steps[n] > 0 {
			return nil
		}
		all := append([]*Node{n}, n.Levels...)
		return all[min(level, len(n.Levels)):][:1]
	})
	for _, n := range out.Nodes() {
		n.Levels = nil
	}
	for _, m := range out.Meshes() {
		for _, p := range m.Primitives {
			if p.Level > 0 {
				p.Unshown = false
			}
		}
	}
	out.DropIdleChannels()
	return out
}

// arrange replaces each node of every scene by some others, from the roots down.
func (s *Scene) arrange(replace func(*Node) []*Node) {
	var visited set[Node]
	var arranged func([]*Node) []*Node
	arranged = func(siblings []*Node) (out []*Node) {
		for _, n := range siblings {
			out = append(out, replace(n)...)
		}
		for _, n := range out {
			if visited.add(n) {
				n.Children = arranged(n.Children)
			}
		}
		return slices.Clip(out)
	}
	s.Roots = arranged(s.Roots)
	for _, other := range s.Others {
		other.Roots = arranged(other.Roots)
	}
}

// Tree returns a node and all below it, parents before children.
func (n *Node) Tree() []*Node { return (&Scene{Roots: []*Node{n}}).Nodes() }

// Lower moves a node's mesh to a new child with no name, which it returns. The channels that morph the mesh follow it.
// driving are those that drive the node.
func (n *Node) Lower(driving []*Channel) *Node {
	child := &Node{Mesh: n.Mesh, Skin: n.Skin, Weights: n.Weights, Instancing: n.Instancing, Address: n.Address}
	n.Mesh, n.Skin, n.Weights, n.Instancing = nil, nil, nil, nil
	n.Children = append(n.Children, child)
	for _, c := range driving {
		if c.Path.Morphs() {
			c.Node = child
		}
	}
	return child
}

// Morphs reports whether a property is a node's morph weights, or one of them.
func (p Path) Morphs() bool {
	_, oneWeight := p.Weight()
	return oneWeight || p == PathWeights
}

// NodeChannels returns the channels of all clips by the node that they drive.
func (s *Scene) NodeChannels() map[*Node][]*Channel {
	channels := map[*Node][]*Channel{}
	for _, clip := range s.Clips {
		for _, c := range clip.Channels {
			if c.Node != nil {
				channels[c.Node] = append(channels[c.Node], c)
			}
		}
	}
	return channels
}
