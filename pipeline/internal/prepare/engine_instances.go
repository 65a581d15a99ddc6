package prepare

import (
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func instanced(n *scene.Node) bool { return n.Instancing != nil && n.Mesh != nil }

// reportInstancing says what Uninstanced will do.
func reportInstancing(s *scene.Scene, engine recipe.Engine, findings *fault.Findings) {
	copies := 0
	for _, n := range s.Nodes() {
		if !instanced(n) || n.Skin != nil {
			continue
		}
		copies += n.Instancing.Count
		for _, a := range n.Instancing.Attributes {
			if strings.HasPrefix(a.Name, "_") {
				findings.Add(fault.AttributeDropped, "%s has the instance attribute %.80q, and %s does not load %s",
					fault.Called("node", n.Name), a.Name, engine.Title, recipe.ExtInstancing)
			}
		}
	}
	if copies > 0 {
		findings.Add(fault.ExtensionReplaced, "%s does not load %s, so each of %s instances became a node",
			engine.Title, recipe.ExtInstancing, figures.Count(copies))
	}
}

// Uninstanced returns a copy of a scene in which each instance is a child of its node, with that node's name.
// It returns the scene itself if it has no instances, or if the recipe's engine loads them.
func Uninstanced(source *scene.Scene, settings *voxkilnv1.Recipe) *scene.Scene {
	if recipe.Loads(settings, recipe.ExtInstancing) || !slices.ContainsFunc(source.Nodes(), instanced) {
		return source
	}
	s := source.Clone()
	copies := map[*scene.Node][]*scene.Node{}
	for _, n := range s.Nodes() {
		if instanced(n) && n.Skin == nil { // A skinned mesh is drawn once, where its joints put it.
			for i := range n.Instancing.Count {
				instance := &scene.Node{Transform: n.Instancing.Transform(i), Mesh: n.Mesh, Weights: n.Weights, Address: n.Address}
				instance.Name = n.Name
				copies[n] = append(copies[n], instance)
			}
			n.Children = append(n.Children, copies[n]...)
			n.Mesh = nil
			n.Weights = nil
		}
		n.Instancing = nil
	}
	for _, clip := range s.Clips {
		clip.Channels = morphingCopies(clip.Channels, copies)
	}
	return s
}

// morphingCopies has the channels that morph a node morph its copies instead.
func morphingCopies(channels []*scene.Channel, copies map[*scene.Node][]*scene.Node) (out []*scene.Channel) {
	for _, c := range channels {
		_, oneWeight := c.Path.Weight()
		if morphs := oneWeight || c.Path == scene.PathWeights; !morphs || len(copies[c.Node]) == 0 {
			out = append(out, c)
			continue
		}
		for _, instance := range copies[c.Node] {
			own := *c
			own.Node = instance
			out = append(out, &own)
		}
	}
	return out
}
