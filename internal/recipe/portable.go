package recipe

import (
	"cmp"
	"slices"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Portable returns a recipe, which may be nil, as it must be given to a service that has other profiles. A profile that p defines
// is written out as settings. It keeps its name if that is among the service's, or else takes that of the nearest that it extends.
func (p Profiles) Portable(given *voxkilnv1.Recipe, theirs []string) (*voxkilnv1.Recipe, error) {
	whole, err := p.layOver(given)
	if err != nil || p.own[whole.GetProfile()].settings == nil {
		return given, err
	}
	for builtIn[whole.GetProfile()] == nil && !slices.Contains(theirs, whole.GetProfile()) {
		whole.Profile = new(cmp.Or(p.own[whole.GetProfile()].settings.GetProfile(), voxkilnv1.DefaultProfile))
	}
	return whole, nil
}
