package parts

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/base/spelling"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A rule is one of the recipe's or of a node's, ready to apply.
type rule struct {
	*voxkilnv1.Rule
	// Each pattern is nil if the rule does not give it.
	name, node, material func(string) bool
	quota                *int
	// named and under hold the nodes that name and node select.
	named, under map[*scene.Node]bool
	used         bool
}

func newRule(given *voxkilnv1.Rule) *rule {
	pattern := func(text *string) func(string) bool {
		if text == nil {
			return nil
		}
		return recipe.Pattern(*text)
	}
	r := &rule{
		Rule: given, name: pattern(given.Name), node: pattern(given.Node), material: pattern(given.Material),
		named: map[*scene.Node]bool{}, under: map[*scene.Node]bool{},
	}
	if given.Faces != nil {
		r.quota = new(int(*given.Faces))
	}
	return r
}

// visit notes whether a node is selected. Its parent has been visited.
func (r *rule) visit(n, parent *scene.Node) {
	mark := func(selected map[*scene.Node]bool, fits func(string) bool) {
		if fits != nil && (selected[parent] || fits(n.Name) || n.Mesh != nil && fits(n.Mesh.Name)) {
			selected[n] = true
		}
	}
	mark(r.named, r.name)
	mark(r.under, r.node)
}

func (r *rule) selects(n *scene.Node, p *scene.Primitive) bool {
	if r.GetExact() {
		isNamesake := r.Namesake == nil || int(*r.Namesake) == n.Address.Namesake
		return n.Address.Name == r.GetNode() && isNamesake && MaterialName(p) == r.GetMaterial()
	}
	hasMaterial := func(fits func(string) bool) bool {
		return slices.ContainsFunc(p.Materials(), func(m *scene.Material) bool { return fits(m.Name) })
	}
	return (r.name == nil || r.named[n] || hasMaterial(r.name)) && (r.node == nil || r.under[n]) &&
		(r.material == nil || hasMaterial(r.material))
}

// A choice is what becomes of one part.
type choice struct {
	scene.Treatment
	// lock is what a rule says of it, if any does.
	lock   *bool
	remove bool
}

func (r *rule) apply(c *choice) {
	r.used = true
	if r.Role != nil {
		c.Role = strings.ToLower(*r.Role)
		if c.Role == voxkilnv1.RoleVisual {
			c.Role = ""
		}
	}
	if r.Weight != nil {
		c.Weight = *r.Weight
	}
	if r.Faces != nil {
		c.Quota, c.lock = r.quota, new(false)
	}
	if r.Lock != nil {
		c.lock = r.Lock
	}
	if r.KeepTextures != nil {
		c.KeepTextures = *r.KeepTextures
	}
	if r.Join != nil {
		c.Apart = !*r.Join
	}
	if r.Remove != nil {
		c.remove = *r.Remove
	}
}

// ownRule returns the rule in a node's extras.voxkiln, or nil.
func ownRule(n *scene.Node) (*rule, error) {
	texts := ruleTexts(n.Extras)
	if len(texts) == 0 {
		return nil, nil
	}
	all := &voxkilnv1.Rule{}
	for _, text := range texts {
		given, err := recipe.ParseRule(text)
		if err != nil {
			return nil, fault.Malformed(`correct that property, as in {"lock": true}, and export the model again`,
				"the extras.voxkiln of %s is not a rule: %v", fault.Called("node", n.Name), err)
		}
		proto.Merge(all, given)
	}
	return newRule(all), nil
}

// ownKey matches "voxkiln", and a property for one field, such as "voxkiln.lock".
var ownKey = regexp.MustCompile(`(?i)^(?:extras\.)?voxkiln(?:\.([\w-]+))?$`)

// ruleTexts returns what some extras say to voxkiln. Editors that offer only text save a rule as a string.
func ruleTexts(extras json.RawMessage) (texts []string) {
	var properties map[string]json.RawMessage
	_ = json.Unmarshal(extras, &properties) // Extras may be any JSON.
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		match := ownKey.FindStringSubmatch(key)
		if match == nil {
			continue
		}
		text := string(properties[key])
		_ = json.Unmarshal(properties[key], &text) // Anything but a string stays as it is.
		if field := match[1]; field != "" {
			text = field + ": " + text
		}
		texts = append(texts, text)
	}
	return texts
}

// unused refuses the asset, and not the recipe, because only the source can show a name to be wrong.
func (r *rule) unused(all []*voxkilnv1.Rule, at int, s *scene.Scene) error {
	var nodes, materials []string
	for _, n := range s.Nodes() {
		nodes = append(nodes, n.Name)
	}
	for _, m := range s.Materials() {
		materials = append(materials, m.Name)
	}
	var patterns, nearest []string
	for _, field := range []struct {
		name    string
		pattern *string
		names   []string
	}{{"name", r.Name, slices.Concat(nodes, materials)}, {"node", r.Node, nodes}, {"material", r.Material, materials}} {
		if field.pattern != nil {
			patterns = append(patterns, fmt.Sprintf("%s %q", field.name, *field.pattern))
			for _, name := range spelling.Closest(*field.pattern, field.names, 3) {
				nearest = append(nearest, fmt.Sprintf("%.100q", name))
			}
		}
	}
	remedy := "name the nodes or materials in your editor, or remove the rule"
	if len(nearest) > 0 {
		remedy = "the nearest names are " + strings.Join(nearest, ", ")
	}
	if r.Namesake != nil {
		patterns = append(patterns, fmt.Sprint("namesake ", *r.Namesake))
	} else if len(patterns) == 0 {
		patterns = append(patterns, "a node and a material with no names")
	}
	f := fault.New(voxkilnv1.ReasonEmptyResult, remedy, "rule %d, for %s, selects no part", at+1, strings.Join(patterns, " and "))
	return fault.WithFixes(f, recipe.WithoutRules(all, func(other *voxkilnv1.Rule) bool { return other == all[at] }))
}
