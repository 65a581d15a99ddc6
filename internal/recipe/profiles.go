package recipe

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/base/spelling"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A profile is a recipe with all but its encodings filled in, and the limits that it sets on a whole loadout.
type profile struct {
	settings *voxkilnv1.Recipe
	// totals holds those that it names, or that a profile of the same file does which it extends.
	totals *voxkilnv1.LoadoutBudget
}

var builtIn = func() map[string]*voxkilnv1.Recipe {
	all := map[string]*voxkilnv1.Recipe{}
	for name, b := range voxkilnv1.BuiltInProfiles() {
		all[name] = &voxkilnv1.Recipe{
			TargetFaces: &b.TargetFaces, MaxFaces: &b.MaxFaces,
			MaxBytes: &b.MaxBytes, MaxGpuBytes: &b.MaxGPUBytes,
			MaxTextureSize: &b.MaxTextureSize, MaxVoxels: &b.MaxVoxels,
			MaxDrawCalls: new(uint32(16)), Strict: new(false),
			Outputs:  outputKinds(func(o Output) bool { return o.Default }),
			Textures: new(TexturesAuto), KeepHidden: new(false), RemoveHidden: new(false),
			LockBorders: new(false), Effort: new(EffortNormal),
			Resolution: new(uint32(64)), FitResolution: new(true),
			Fill: new(FillSolid), SourceVpm: new(32.0), Rig: new(false), MaxParts: new(uint32(12)),
		}
	}
	return all
}()

// Profiles supply the settings that a recipe leaves out. The zero value holds
// the built-in ones: game, hero and mobile.
type Profiles struct{ own map[string]profile }

func (p Profiles) settings(name string) *voxkilnv1.Recipe {
	return cmp.Or(p.own[name].settings, builtIn[name])
}

// Resolve returns recipe, which may be nil, with every setting filled in and
// checked. The result needs no profile to bake, and resolves to itself.
func (p Profiles) Resolve(recipe *voxkilnv1.Recipe) (*voxkilnv1.Recipe, error) {
	r, err := p.layOver(recipe)
	if err != nil {
		return nil, err
	}
	if err := pickEncodings(r); err != nil {
		return nil, err
	}
	return r, nil
}

// layOver returns recipe over its profile. The encodings that neither gives stay absent, for an engine to pick.
func (p Profiles) layOver(recipe *voxkilnv1.Recipe) (*voxkilnv1.Recipe, error) {
	if recipe == nil {
		recipe = &voxkilnv1.Recipe{}
	}
	if err := checkSettings(recipe); err != nil {
		return nil, err
	}
	name := cmp.Or(recipe.GetProfile(), voxkilnv1.DefaultProfile)
	if lower := strings.ToLower(name); p.settings(name) == nil && p.settings(lower) != nil && !complete(recipe) {
		name = lower
	}
	base := p.settings(name)
	if base == nil && !complete(recipe) {
		return nil, Errorf("there is no profile %q: %s", name, spelling.Suggest(name, p.Names()))
	}

	r := overlay(cmp.Or(base, builtIn[voxkilnv1.DefaultProfile]), recipe)
	r.Profile = &name
	if r.Faces != nil {
		r.TargetFaces, r.MaxFaces, r.Faces = new(*r.Faces), new(*r.Faces), nil
	}
	if recipe.TargetFaces == nil {
		r.TargetFaces = new(min(r.GetTargetFaces(), r.GetMaxFaces()))
	}
	if r.GetTargetFaces() > r.GetMaxFaces() {
		return nil, Errorf("target-faces is %d, over max-faces of %d: lower it, or set both with faces",
			r.GetTargetFaces(), r.GetMaxFaces())
	}
	r.FitResolution = new(r.GetFitResolution())
	r.Textures = new(strings.ToLower(r.GetTextures()))
	r.Effort = new(strings.ToLower(r.GetEffort()))
	r.Fill = new(strings.ToLower(r.GetFill()))
	if r.Unit != nil {
		r.Unit = new(strings.ToLower(*r.Unit))
	}
	if err := orderLODs(r); err != nil {
		return nil, err
	}
	wanted := r.Outputs
	if r.GetRig() && len(recipe.Outputs) == 0 {
		wanted = append(wanted, voxkilnv1.KindBlocks)
	}
	if setsCollision(recipe) && len(recipe.Outputs) == 0 {
		wanted = append(wanted, voxkilnv1.KindCollision)
	}
	if containsFold(wanted, voxkilnv1.KindImpostor) { // It is the last of the mesh's levels.
		wanted = append(wanted, voxkilnv1.KindMesh)
	}
	r.Outputs = inOrder("outputs", wanted)
	fillCollision(r)
	r.FailOn = inOrder("fail-on", r.FailOn)
	r.Allow = inOrder("allow", r.Allow)
	return r, nil
}

// LoadoutBudget returns a profile's limits on a loadout: each asset is held to what a bake may
// produce, and all together to the profile's totals. The name may be nil.
func (p Profiles) LoadoutBudget(name *string) (*voxkilnv1.LoadoutBudget, error) {
	r, err := p.Resolve(&voxkilnv1.Recipe{Profile: name})
	if err != nil {
		return nil, err
	}
	budget := voxkilnv1.BuiltInProfiles()[nearestBuiltIn(r)].Loadout()
	budget.AssetBytes = new(float64(r.GetMaxBytes()))
	budget.AssetGpuBytes = new(r.GetMaxGpuBytes())
	budget.AssetTriangles = new(float64(r.GetMaxFaces()))
	proto.Merge(budget, p.own[r.GetProfile()].totals)
	return budget, nil
}

// nearestBuiltIn returns the profile that supplies the totals which a studio's own does not name.
func nearestBuiltIn(r *voxkilnv1.Recipe) string {
	const mobile = "mobile"
	switch {
	case r.GetMaxBytes() <= builtIn[mobile].GetMaxBytes():
		return mobile
	case builtIn[r.GetProfile()] != nil:
		return r.GetProfile()
	}
	return voxkilnv1.DefaultProfile
}

// Names lists the profiles, in order.
func (p Profiles) Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(builtIn)), maps.Keys(p.own))
	slices.Sort(names)
	return slices.Compact(names)
}

// complete reports whether r was resolved already, perhaps against profiles
// that only the front end has.
func complete(r *voxkilnv1.Recipe) bool {
	return r.TargetFaces != nil && r.MaxFaces != nil && r.MaxBytes != nil &&
		r.MaxGpuBytes != nil && r.MaxTextureSize != nil && r.MaxVoxels != nil
}
