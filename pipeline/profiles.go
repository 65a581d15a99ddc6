package pipeline

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/voxkiln/voxkiln/internal/base/spelling"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	defaultProfile = "game"
	megabyte       = 1_000_000

	outputMesh    = "mesh"
	outputVoxels  = "voxels"
	outputBlocks  = "blocks"
	outputPreview = "preview"

	texturesAuto = "auto"
	texturesKeep = "keep"
	texturesBake = "bake"
	texturesNone = "none"

	compressNone    = "none"
	compressMeshopt = "meshopt"

	fillSolid   = "solid"
	fillSurface = "surface"

	mostLODs = 8
)

var (
	allOutputs   = []string{outputMesh, outputVoxels, outputBlocks, outputPreview}
	fills        = []string{fillSolid, fillSurface}
	textureModes = []string{texturesAuto, texturesKeep, texturesBake, texturesNone}
	compressions = []string{compressNone, compressMeshopt}
)

var builtIn = map[string]*voxkilnv1.Recipe{
	"game":   profile(budgets{target: 6_000, faces: 60_000, bytes: 24 * megabyte, gpu: 64 * megabyte, texture: 2048, voxels: 4_000_000}),
	"hero":   profile(budgets{target: 16_000, faces: 60_000, bytes: 24 * megabyte, gpu: 96 * megabyte, texture: 4096, voxels: 5_000_000}),
	"mobile": profile(budgets{target: 5_000, faces: 10_000, bytes: 2 * megabyte, gpu: 12 * megabyte, texture: 1024, voxels: 400_000}),
}

type budgets struct{ target, faces, bytes, gpu, texture, voxels uint32 }

func profile(b budgets) *voxkilnv1.Recipe {
	return &voxkilnv1.Recipe{
		TargetFaces: &b.target, MaxFaces: &b.faces,
		MaxBytes: &b.bytes, MaxGpuBytes: new(float64(b.gpu)),
		MaxTextureSize: &b.texture, MaxVoxels: &b.voxels,
		MaxDrawCalls: new(uint32(16)), Strict: new(false),
		Outputs:  []string{outputMesh, outputVoxels, outputPreview},
		Textures: new(texturesAuto), KeepHidden: new(false), LockBorders: new(false), Compress: new(compressNone),
		Resolution: new(uint32(64)), FitResolution: new(true),
		Fill: new(fillSolid), SourceVpm: new(32.0), Rig: new(false), MaxParts: new(uint32(12)),
	}
}

// Profiles supply the settings that a recipe leaves out. The zero value holds
// the built-in ones: game, hero and mobile.
type Profiles struct{ own map[string]*voxkilnv1.Recipe }

// Resolve returns recipe, which may be nil, with every setting filled in and
// checked. The result needs no profile to bake, and resolves to itself.
func (p Profiles) Resolve(recipe *voxkilnv1.Recipe) (*voxkilnv1.Recipe, error) {
	if recipe == nil {
		recipe = &voxkilnv1.Recipe{}
	}
	if err := checkSettings(recipe); err != nil {
		return nil, err
	}
	name := cmp.Or(recipe.GetProfile(), defaultProfile)
	if lower := strings.ToLower(name); p.own[name] == nil && cmp.Or(p.own[lower], builtIn[lower]) != nil && !complete(recipe) {
		name = lower
	}
	base := cmp.Or(p.own[name], builtIn[name])
	if base == nil && !complete(recipe) {
		return nil, recipeErrorf("there is no profile %q: %s", name, spelling.Suggest(name, p.Names()))
	}

	r := overlay(cmp.Or(base, builtIn[defaultProfile]), recipe)
	r.Profile = &name
	if r.Faces != nil {
		r.TargetFaces, r.MaxFaces, r.Faces = new(*r.Faces), new(*r.Faces), nil
	}
	if recipe.TargetFaces == nil {
		r.TargetFaces = new(min(r.GetTargetFaces(), r.GetMaxFaces()))
	}
	if r.GetTargetFaces() > r.GetMaxFaces() {
		return nil, recipeErrorf("target-faces is %d, over max-faces of %d: lower it, or set both with faces", r.GetTargetFaces(), r.GetMaxFaces())
	}
	r.FitResolution = new(r.GetFitResolution())
	r.Textures, r.Compress = new(strings.ToLower(r.GetTextures())), new(strings.ToLower(r.GetCompress()))
	if err := orderLODs(r); err != nil {
		return nil, err
	}
	r.Fill = new(strings.ToLower(r.GetFill()))
	wanted := r.Outputs
	if r.GetRig() && len(recipe.Outputs) == 0 {
		wanted = append(wanted, outputBlocks)
	}
	r.Outputs = slices.DeleteFunc(slices.Clone(allOutputs), func(o string) bool { return !containsFold(wanted, o) })
	return r, nil
}

// Names lists the profiles, in order.
func (p Profiles) Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(builtIn)), maps.Keys(p.own))
	slices.Sort(names)
	return slices.Compact(names)
}

// orderLODs puts the levels in falling order, under the model's own faces.
func orderLODs(r *voxkilnv1.Recipe) error {
	r.Lods = slices.Compact(slices.Sorted(slices.Values(r.Lods)))
	slices.Reverse(r.Lods)
	switch {
	case len(r.Lods) > mostLODs:
		return recipeErrorf("lods has %d levels: give at most %d", len(r.Lods), mostLODs)
	case len(r.Lods) > 0 && r.Lods[0] >= r.GetTargetFaces():
		return recipeErrorf("lods has a level of %d faces, but the model itself aims at %d: give fewer, or raise faces", r.Lods[0], r.GetTargetFaces())
	}
	return nil
}

// complete reports whether r was resolved already, perhaps against profiles
// that only the front end has.
func complete(r *voxkilnv1.Recipe) bool {
	return r.TargetFaces != nil && r.MaxFaces != nil && r.MaxBytes != nil && r.MaxGpuBytes != nil && r.MaxTextureSize != nil && r.MaxVoxels != nil
}

func checkSettings(r *voxkilnv1.Recipe) error {
	message := r.ProtoReflect()
	if len(message.GetUnknown()) > 0 {
		return recipeErrorf("the recipe has settings from a later release: upgrade voxkiln, or leave them out")
	}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		if err := checkPositive(message, fields.Get(i)); err != nil {
			return err
		}
	}
	switch {
	case r.Faces != nil && (r.TargetFaces != nil || r.MaxFaces != nil):
		return recipeErrorf("faces sets both target-faces and max-faces: give it, or them")
	case r.Resolution != nil && r.Vpm != nil:
		return recipeErrorf("resolution and vpm both set the voxel size: give one")
	case r.Textures != nil && !containsFold(textureModes, r.GetTextures()):
		return recipeErrorf("textures is %q: %s", r.GetTextures(), spelling.Suggest(r.GetTextures(), textureModes))
	}
	if r.Fill != nil && !containsFold(fills, r.GetFill()) {
		return recipeErrorf("fill is %q: %s", r.GetFill(), spelling.Suggest(r.GetFill(), fills))
	}
	if err := checkRules(r); err != nil {
		return err
	}
	if r.Compress != nil && !containsFold(compressions, r.GetCompress()) {
		return recipeErrorf("compress is %q: %s", r.GetCompress(), spelling.Suggest(r.GetCompress(), compressions))
	}
	for _, output := range r.Outputs {
		if !containsFold(allOutputs, output) {
			return recipeErrorf("there is no output %q: %s", output, spelling.Suggest(output, allOutputs))
		}
	}
	return nil
}

// checkPositive guards every numeric setting, so that a new one cannot come to
// mean "unlimited" at zero.
func checkPositive(message protoreflect.Message, field protoreflect.FieldDescriptor) error {
	if !message.Has(field) || isVector(field) {
		return nil
	}
	values := []protoreflect.Value{message.Get(field)}
	if field.IsList() {
		list := values[0].List()
		values = values[:0]
		for i := range list.Len() {
			values = append(values, list.Get(i))
		}
	}
	for _, value := range values {
		n := 1.0
		switch v := value.Interface().(type) {
		case uint32:
			n = float64(v)
		case float64:
			n = v
		}
		if n <= 0 || math.IsNaN(n) || math.IsInf(n, 0) {
			return notPositive(flagName(field), n)
		}
	}
	return nil
}

func containsFold(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
}
