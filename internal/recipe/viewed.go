package recipe

import (
	"cmp"
	"iter"
	"slices"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Viewed holds the artifacts that a shot needs. Any may be nil.
type Viewed struct {
	// Model is a mesh or an impostor. Voxels are block meshes, which have the clips, or else a .vox file.
	Model, Voxels, Collision *voxkilnv1.Artifact
	// Variant names the files that a rig's variant is put together from.
	Variant []string
}

// ViewedFiles returns what a shot, which may be nil, shows of an asset. An import has only its source to show.
func ViewedFiles(m *voxkilnv1.Manifest, shot *voxkilnv1.Shot) (files Viewed) {
	if m.Unbaked {
		return files
	}
	if ShowsImage(shot) || Shows(shot, voxkilnv1.ViewResult, voxkilnv1.ViewWireframe, voxkilnv1.ViewError, voxkilnv1.ViewResultParts) {
		files.Model = ModelAt(m, shot.GetLevel())
	}
	if Shows(shot, voxkilnv1.ViewVoxels, voxkilnv1.ViewVoxelsParts) {
		files.Voxels = voxelsAt(m, shot.GetLevel())
	}
	if Shows(shot, voxkilnv1.ViewCollision) {
		files.Collision = ArtifactNamed(m, CollisionFile)
	}
	variant := RigVariant(m, shot)
	if variant == nil {
		return files
	}
	files.Variant = []string{variant.GetMesh(), variant.GetPalette()}
	if reshapes(variant) && files.Voxels.GetKind() == voxkilnv1.KindVoxels {
		for _, p := range m.Parts {
			files.Variant = append(files.Variant, p.Artifact)
		}
		for _, p := range variant.Parts {
			files.Variant = append(files.Variant, p.Artifact)
		}
	}
	return files
}

// All yields the artifacts, each with its index in the manifest.
func (v Viewed) All(m *voxkilnv1.Manifest) iter.Seq2[int, *voxkilnv1.Artifact] {
	needed := map[string]bool{}
	for _, name := range slices.Concat(v.Variant, []string{v.Model.GetName(), v.Voxels.GetName(), v.Collision.GetName()}) {
		needed[name] = true
	}
	return func(yield func(int, *voxkilnv1.Artifact) bool) {
		for i, a := range m.Artifacts {
			if needed[a.Name] && !yield(i, a) {
				return
			}
		}
	}
}

func (v Viewed) canShow(view string) bool {
	switch view {
	case voxkilnv1.ViewSource, voxkilnv1.ViewSourceParts, voxkilnv1.ViewPart:
		return true
	case voxkilnv1.ViewVoxels, voxkilnv1.ViewVoxelsParts:
		return v.Voxels != nil
	case voxkilnv1.ViewCollision:
		return v.Collision != nil
	}
	return v.Model != nil
}

// ArtifactNamed returns one of a manifest's, or nil.
func ArtifactNamed(m *voxkilnv1.Manifest, name string) *voxkilnv1.Artifact {
	if i := slices.IndexFunc(m.Artifacts, func(a *voxkilnv1.Artifact) bool { return a.Name == name }); i >= 0 {
		return m.Artifacts[i]
	}
	return nil
}

// ModelAt returns the mesh or impostor that holds a level of detail, or nil.
func ModelAt(m *voxkilnv1.Manifest, level uint32) *voxkilnv1.Artifact {
	if cards := ArtifactNamed(m, ImpostorFile); cards != nil && cards.GetLod() == level {
		return cards
	}
	return holding(m, ModelFile, level)
}

func voxelsAt(m *voxkilnv1.Manifest, level uint32) *voxkilnv1.Artifact {
	return cmp.Or(holding(m, BlocksFile, level), holding(m, VoxelsFile, level))
}

// holding returns an output's main file if that is a chain with the level, or else the level's own file.
func holding(m *voxkilnv1.Manifest, name string, level uint32) *voxkilnv1.Artifact {
	if chain := ArtifactNamed(m, name); int64(level) < int64(len(chain.GetLevels())) {
		return chain
	}
	return ArtifactNamed(m, LevelFile(name, int(level)))
}

// RigVariant returns the variant that a shot names, or nil if that is none of the rig's.
func RigVariant(m *voxkilnv1.Manifest, shot *voxkilnv1.Shot) *voxkilnv1.BakedVariant {
	for _, v := range m.Variants {
		if v.Name == shot.GetVariant() {
			return v
		}
	}
	return nil
}

func reshapes(v *voxkilnv1.BakedVariant) bool { return len(v.GetParts())+len(v.GetMeshParts()) > 0 }
