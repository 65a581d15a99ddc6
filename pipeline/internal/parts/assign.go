package parts

import (
	"cmp"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// levelWeight is the share of the faces of the level above that an authored level gets, where both must be reduced.
const levelWeight = 0.6

// Assign gives every primitive of a source its Treatment: from the engines' conventions, then its nodes' own
// rules, then the recipe's. A mesh that nodes share is copied where they treat it differently.
func Assign(s *scene.Scene, rules []*voxkilnv1.Rule, images *shade.Images) (*scene.Scene, fault.Findings, error) {
	a := newAssigner(s, rules, images)
	choices, err := a.choose()
	if err != nil {
		return nil, nil, err
	}
	for i, r := range a.rules {
		if !r.used {
			return nil, nil, r.unused(rules, i, s)
		}
	}
	a.apply(choices)
	return s, a.findings, nil
}

// Recognise is Assign for a result. That may lack what a rule selects, and no rule removes any more of it.
func Recognise(s *scene.Scene, rules []*voxkilnv1.Rule, images *shade.Images) error {
	a := newAssigner(s, rules, images)
	choices, err := a.choose()
	for _, own := range choices {
		for i := range own {
			own[i].remove = false
		}
	}
	a.apply(choices)
	return err
}

type assigner struct {
	scene    *scene.Scene
	rules    []*rule
	images   *shade.Images
	findings fault.Findings
}

func newAssigner(s *scene.Scene, rules []*voxkilnv1.Rule, images *shade.Images) *assigner {
	address(s)
	a := &assigner{scene: s, images: images}
	for _, given := range rules {
		a.rules = append(a.rules, newRule(given))
	}
	return a
}

// A heritage is what a node hands down to all below it.
type heritage struct {
	// helper is the role of a group with no mesh of its own.
	helper     string
	levelSteps int
	hidden     bool
	rules      []*rule
}

// choose returns what becomes of each primitive of each node.
func (a *assigner) choose() (map[*scene.Node][]choice, error) {
	nodes, chained := a.scene.Nodes(), a.scene.LevelSteps()
	parents := parentsOf(nodes)
	steps, triggers := levelSteps(nodes, parents, chained), a.triggers()
	handed, choices := map[*scene.Node]heritage{}, map[*scene.Node][]choice{}
	for _, n := range nodes {
		h := handed[parents[n]]
		h.hidden = h.hidden || n.Hidden
		h.levelSteps = max(h.levelSteps, steps[n], chained[n])
		if n.Mesh == nil {
			h.helper = cmp.Or(recipe.RoleByName(n.Name), h.helper)
		}
		own, err := ownRule(n)
		if err != nil {
			return nil, err
		} else if own != nil {
			h.rules = append(slices.Clip(h.rules), own)
		}
		handed[n] = h
		rules := slices.Concat(h.rules, a.rules)
		for _, r := range rules {
			r.visit(n, parents[n])
		}
		if n.Mesh == nil {
			continue
		}
		helper := cmp.Or(recipe.RoleByName(n.Name), recipe.RoleByName(n.Mesh.Name), h.helper)
		for _, p := range n.Mesh.Primitives {
			c := h.byConvention(cmp.Or(helper, triggers[p]))
			for _, r := range rules {
				if r.selects(n, p) {
					r.apply(&c)
				}
			}
			choices[n] = append(choices[n], c.settled(p))
		}
	}
	return choices, nil
}

// triggers gives that role to the primitives that are wholly transparent, and that no clip fades in.
func (a *assigner) triggers() map[*scene.Primitive]string {
	roles, animated := map[*scene.Primitive]string{}, a.scene.AnimatedMaterials()
	for _, m := range a.scene.Meshes() {
		for _, p := range m.Primitives {
			if !animated[p.Material] && invisible(p, a.images) {
				roles[p] = voxkilnv1.RoleTrigger
			}
		}
	}
	return roles
}

func (h heritage) byConvention(helper string) (c choice) {
	switch {
	case helper != "":
		c.Role = helper
	case h.levelSteps > 0:
		c.Role = voxkilnv1.RoleLevel
		c.Weight = max(math.Pow(levelWeight, float64(h.levelSteps)), 0.01)
	case h.hidden:
		c.Role = voxkilnv1.RoleHidden
	}
	return c
}

// settled fills in what follows from the role, once every rule has spoken.
func (c choice) settled(p *scene.Primitive) choice {
	c.Unshown = c.Role != ""
	c.Locked = *cmp.Or(c.lock, new(isHelper(c.Role)))
	c.lock = nil
	if c.Locked {
		c.Quota = nil
	}
	c.Apart = c.Apart || c.Locked || isHelper(c.Role)
	c.KeepTextures = c.KeepTextures || c.Locked || isHelper(c.Role)
	if p.Topology == scene.Triangles {
		c.SourceFaces = p.Geometry.Triangles()
	}
	return c
}

func (a *assigner) apply(choices map[*scene.Node][]choice) {
	type version struct {
		choices []choice
		mesh    *scene.Mesh
	}
	versions := map[*scene.Mesh][]version{}
	for _, n := range a.scene.Nodes() {
		own := choices[n]
		if own == nil {
			continue
		}
		shared := n.Mesh
		at := slices.IndexFunc(versions[shared], func(v version) bool { return slices.Equal(v.choices, own) })
		if at < 0 {
			at = len(versions[shared])
			versions[shared] = append(versions[shared], version{own, a.treated(n, own, at > 0)})
		}
		n.Mesh = versions[shared][at].mesh
	}
	markLevels(a.scene)
	// A file of nothing but helpers, or one that starts hidden, still needs a picture.
	if !a.scene.ShowsFaces() {
		for _, m := range a.scene.Meshes() {
			for _, p := range m.Primitives {
				p.Unshown = false
			}
		}
	}
}

// treated returns a node's mesh with some choices made. A removed primitive stays, empty, so that the manifest can list it.
func (a *assigner) treated(n *scene.Node, choices []choice, copied bool) *scene.Mesh {
	m := *n.Mesh
	m.Primitives = nil
	for i, c := range choices {
		p := *n.Mesh.Primitives[i]
		p.Treatment = c.Treatment
		switch {
		case c.remove:
			a.findings.Add(fault.RemovedByRule, "%s was removed, as a rule asks", Name(n.Name, MaterialName(&p)))
			named := scene.DefaultMaterial()
			named.Name = MaterialName(&p)
			p = scene.Primitive{Treatment: p.Treatment, Topology: p.Topology, Geometry: &mesh.Mesh{}, Material: named}
		case copied:
			p.Geometry = mesh.Join(p.Geometry)
			p.Variants = slices.Clone(p.Variants)
		}
		m.Primitives = append(m.Primitives, &p)
	}
	return &m
}

// MaterialName returns that of a primitive's material, which may be empty.
func MaterialName(p *scene.Primitive) string {
	if p.Material == nil {
		return ""
	}
	return p.Material.Name
}

// Name words a part for a message.
func Name(node, material string) string {
	if material == "" {
		return fault.Called("node", node)
	}
	return fault.Called("material", material) + " of " + fault.Called("node", node)
}
