package recipe

import (
	"regexp"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/spelling"
	"github.com/voxkiln/voxkiln/internal/fault"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// ruleRoles are those that a rule can give. The others follow from the source.
var ruleRoles = []string{
	voxkilnv1.RoleVisual, voxkilnv1.RoleCollider, voxkilnv1.RoleNavmesh, voxkilnv1.RoleOccluder, voxkilnv1.RoleTrigger,
}

// Pattern returns the test of whether a whole name fits a pattern, in which * is any text and ? any one letter.
func Pattern(pattern string) func(name string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return func(name string) bool { return name == pattern }
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\uFFFD"))
	return regexp.MustCompile(`(?s)^` + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(quoted) + `$`).MatchString
}

// ParseRule reads one rule in YAML or JSON, such as "node: Gem*, lock: true". Its braces may be left out.
func ParseRule(text string) (*voxkilnv1.Rule, error) {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") {
		text = "{" + text + "}"
	}
	entries, err := ParseDocument([]byte(text), "node: Gem, lock: true")
	if err != nil {
		return nil, err
	}
	rule := &voxkilnv1.Rule{}
	if err := FillIn(rule.ProtoReflect(), entries); err != nil {
		return nil, Errorf("%s", strings.TrimPrefix(err.Error(), "line 1: "))
	}
	return rule, checkEffects(rule)
}

func checkRules(rules []*voxkilnv1.Rule) error {
	const mostRules, longestPattern = 1000, 1000
	if len(rules) > mostRules {
		return Errorf("there are %d rules: give at most %d, with patterns such as Bolt*", len(rules), mostRules)
	}
	for i, rule := range rules {
		err := checkEffects(rule)
		switch {
		case rule.GetExact(): // A part may have no names, or long ones.
		case rule.Name == nil && rule.Node == nil && rule.Material == nil:
			err = Errorf("it selects nothing: give it a node, a material or a name")
		case len(rule.GetName())+len(rule.GetNode())+len(rule.GetMaterial()) > longestPattern:
			err = Errorf("its patterns are over %d bytes long: shorten them with *", longestPattern)
		}
		if err != nil {
			return Errorf("rule %d: %v", i+1, err)
		}
	}
	return nil
}

func checkEffects(r *voxkilnv1.Rule) error {
	const mostWeight = 100
	if err := checkFields(r.ProtoReflect()); err != nil {
		return err
	}
	switch {
	case r.Role == nil && r.Weight == nil && r.Faces == nil && r.Lock == nil && r.KeepTextures == nil && r.Join == nil && r.Remove == nil:
		return Errorf("it sets nothing: give it a role, weight, faces, lock, keep-textures, join or remove")
	case r.Role != nil && !containsFold(ruleRoles, r.GetRole()):
		return Errorf("role is %q: %s", r.GetRole(), spelling.Suggest(r.GetRole(), ruleRoles))
	case r.Weight != nil && (r.GetWeight() > mostWeight || r.GetWeight() < 1./mostWeight):
		return Errorf("weight is %v: give one from %v to %d, or use faces or lock", r.GetWeight(), 1./mostWeight, mostWeight)
	case r.GetLock() && r.Faces != nil:
		return Errorf("lock keeps every face, so it excludes faces: give one")
	case r.GetExact() && (r.Name != nil || r.Role != nil):
		return Errorf("exact excludes name and role: give a node and a material, or leave exact out")
	case r.Namesake != nil && !r.GetExact():
		return Errorf("namesake picks one part: give exact too")
	}
	return nil
}

// checkCodes checks the settings that name findings.
func checkCodes(r *voxkilnv1.Recipe) error {
	for _, code := range r.Allow {
		if losses := Choices("allow"); !containsFold(losses, code) {
			return Errorf("allow has %q, which is not the code of a loss: %s", code, spelling.Suggest(code, losses))
		}
		if containsFold(r.FailOn, code) {
			return Errorf("%s is in both allow and fail-on: keep one", code)
		}
	}
	for _, code := range r.FailOn {
		if codes := Choices("fail-on"); !containsFold(codes, code) {
			return Errorf("fail-on has %q, which is not a finding's code: %s", code, spelling.Suggest(code, codes))
		}
	}
	return nil
}

// findingCodes lists the codes that have one of some severities.
func findingCodes(severities ...string) (codes []string) {
	for _, k := range fault.Kinds() {
		if slices.Contains(severities, k.Severity) {
			codes = append(codes, k.Code)
		}
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

// inOrder returns the words that a setting has of its choices, as those spell them.
func inOrder(setting string, given []string) []string {
	return slices.DeleteFunc(Choices(setting), func(word string) bool { return !containsFold(given, word) })
}

// Allows reports whether a resolved recipe accepts a kind of loss.
func Allows(r *voxkilnv1.Recipe, loss fault.Kind) bool { return slices.Contains(r.Allow, loss.Code) }
