package recipe

import (
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Allowing returns the fix that accepts one more loss than a resolved recipe does, or nil if it accepts that already.
func Allowing(r *voxkilnv1.Recipe, code string) *voxkilnv1.Fix {
	if slices.Contains(r.Allow, code) {
		return nil
	}
	return fault.Set(&voxkilnv1.Recipe{Allow: append(slices.Clone(r.Allow), code)})
}

// WithoutRules returns the fix that removes some of a recipe's rules.
func WithoutRules(rules []*voxkilnv1.Rule, unwanted func(*voxkilnv1.Rule) bool) *voxkilnv1.Fix {
	if left := slices.DeleteFunc(slices.Clone(rules), unwanted); len(left) > 0 {
		return fault.Set(&voxkilnv1.Recipe{Rules: left})
	}
	return fault.Clear("rules")
}

// WithoutOutput returns the fix that leaves a kind of output out of a resolved recipe, or nil if no other would be left.
func WithoutOutput(r *voxkilnv1.Recipe, kind string) *voxkilnv1.Fix {
	if left := slices.DeleteFunc(slices.Clone(r.Outputs), func(output string) bool { return output == kind }); len(left) > 0 {
		return fault.Set(&voxkilnv1.Recipe{Outputs: left})
	}
	return nil
}
