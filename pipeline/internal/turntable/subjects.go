package turntable

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/artifact"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Each view shows the subject that has one of these roles.
const (
	roleSource = iota
	roleResult
	roleVoxels
	roleCollision
	rolePart
	roles
)

var roleOf = map[string]int{
	voxkilnv1.ViewSource:      roleSource,
	voxkilnv1.ViewSourceParts: roleSource,
	voxkilnv1.ViewResult:      roleResult,
	voxkilnv1.ViewResultParts: roleResult,
	voxkilnv1.ViewWireframe:   roleResult,
	voxkilnv1.ViewError:       roleResult,
	voxkilnv1.ViewVoxels:      roleVoxels,
	voxkilnv1.ViewVoxelsParts: roleVoxels,
	voxkilnv1.ViewCollision:   roleCollision,
	voxkilnv1.ViewPart:        rolePart,
}

// A subject returns what it draws in a pose, which is nil for the rest pose.
type subject func(scene.Pose) ([]scene.Instance, error)

// subjects are what a shot shows. They are safe for concurrent use.
type subjects struct {
	// byRole has nil for what no view needs. The source is always there.
	byRole  [roles]subject
	parts   *partIndex
	images  []*voxkilnv1.Image
	decoded *shade.Images
}

// A cast is the subjects in one pose, by role.
type cast [roles]*shade.Model

func (s *subjects) in(pose scene.Pose) (*cast, error) {
	var c cast
	for role, subject := range s.byRole {
		if subject == nil {
			continue
		}
		instances, err := subject(pose)
		if err != nil {
			return nil, err
		}
		if c[role], err = shade.NewInstanced(instances, s.decoded); err != nil {
			return nil, err
		}
	}
	return &c, nil
}

func posed(s *scene.Scene, pose scene.Pose) *scene.Scene {
	if pose == nil {
		return s
	}
	return s.Posed(pose)
}

func shown(s *scene.Scene) subject {
	return func(pose scene.Pose) ([]scene.Instance, error) { return posed(s, pose).Shown(), nil }
}

func (r Request) subjects(ctx context.Context) (*subjects, error) {
	source := r.Source.Clone()
	if known := r.dress(source); !known && recipe.RigVariant(r.Manifest, r.Shot) == nil {
		const remedy = "name one that the manifest or the source's view lists"
		return nil, fault.New(voxkilnv1.ReasonEmptyResult, remedy, "the asset has no variant %.100q", r.Shot.GetVariant())
	}
	s := &subjects{parts: newPartIndex(r.Manifest), decoded: r.Images}
	s.byRole[roleSource] = shown(source)
	if recipe.Shows(r.Shot, voxkilnv1.ViewPart) {
		s.byRole[rolePart] = s.parts.only(source, int(r.Shot.Part))
	}
	files := recipe.ViewedFiles(r.Manifest, r.Shot)
	if files.Model != nil {
		result, err := r.level(ctx, files.Model)
		if err != nil {
			return nil, err
		}
		for _, use := range imageUses(result) {
			s.images = append(s.images, use.describe())
		}
		if s.byRole[roleResult], err = r.varied(ctx, result, r.Manifest.Source.GetVoxels() > 0); err != nil {
			return nil, err
		}
	}
	var err error
	if files.Voxels != nil {
		if s.byRole[roleVoxels], err = r.voxels(ctx, files.Voxels); err != nil {
			return nil, err
		}
	}
	if files.Collision != nil {
		s.byRole[roleCollision], err = r.collision(ctx, files.Collision)
	}
	return s, err
}

// read returns a published GLB, as measured from the source's origin.
func (r Request) read(ctx context.Context, name string) (*scene.Scene, error) {
	glb, err := artifact.ReadGLB(ctx, r.Files[name], r.Limits)
	if err != nil {
		return nil, fault.Within(err, "%s", name)
	}
	if r.Source != nil {
		glb.Scene.Origin = r.Source.Origin
	}
	r.Images.Expect(glb.Scene)
	return glb.Scene, nil
}

// level returns the shot's level of a published GLB, with its helpers marked.
func (r Request) level(ctx context.Context, file *voxkilnv1.Artifact) (*scene.Scene, error) {
	s, err := r.read(ctx, file.Name)
	if err != nil {
		return nil, err
	}
	if err := parts.Recognise(s, r.Manifest.Recipe.GetRules(), r.Images); err != nil {
		return nil, fault.Within(err, "%s", file.Name)
	}
	if len(file.Levels) > 0 {
		s = s.AtLevel(int(r.Shot.Level))
	}
	return s.Displayed(), nil
}

// varied returns a published scene in the shot's variant. Only block meshes take the parts of a rig's.
func (r Request) varied(ctx context.Context, s *scene.Scene, isBlocks bool) (subject, error) {
	r.dress(s)
	variant := recipe.RigVariant(r.Manifest, r.Shot)
	if !isBlocks || variant.GetMesh() == "" {
		return shown(s), nil
	}
	changed, err := r.read(ctx, variant.GetMesh())
	if err != nil {
		return nil, err
	}
	meshes := map[string]*scene.Mesh{}
	for _, m := range changed.Meshes() {
		meshes[m.Name] = m
	}
	for _, n := range s.Nodes() {
		if n.Mesh != nil && slices.Contains(variant.MeshParts, n.Mesh.Name) {
			n.Mesh = meshes[n.Mesh.Name]
		}
	}
	return shown(s), nil
}

// dress gives a scene the materials of the shot's variant. It reports false if the scene does not know that.
func (r Request) dress(s *scene.Scene) bool {
	if r.Shot.Variant == nil {
		return true
	}
	at := slices.IndexFunc(s.Variants, func(v *scene.Variant) bool { return v.Name == *r.Shot.Variant })
	if at < 0 {
		return false
	}
	for _, m := range s.Meshes() {
		for _, p := range m.Primitives {
			for _, own := range p.Variants {
				if own.Variant == s.Variants[at] && own.Material != nil {
					dressed := own.Material.Clone()
					dressed.Name = parts.MaterialName(p) // It is still the same part.
					p.Material = dressed
				}
			}
		}
	}
	return true
}

// collision returns the shapes, each of which follows the source's node that it is attached to.
func (r Request) collision(ctx context.Context, file *voxkilnv1.Artifact) (subject, error) {
	s, err := r.read(ctx, file.Name)
	if err != nil {
		return nil, err
	}
	resting := worldsByName(r.Source)
	return func(pose scene.Pose) ([]scene.Instance, error) {
		shapes, moved := s.Instances(), worldsByName(posed(r.Source, pose))
		for i, shape := range shapes {
			var extras struct{ Voxkiln struct{ AttachedTo string } }
			_ = json.Unmarshal(shape.Node.Extras, &extras) // A shape with none stays where it is.
			rest, now := resting[extras.Voxkiln.AttachedTo], moved[extras.Voxkiln.AttachedTo]
			if back, found := rest.Inverse(); found {
				shapes[i].World = now.Mul(new(back.Mul(&shape.World)))
			}
		}
		return shapes, nil
	}, nil
}

func worldsByName(s *scene.Scene) map[string]mesh.Matrix {
	named, worlds := map[string]mesh.Matrix{}, s.Worlds()
	for _, n := range s.Nodes() {
		if n.Name != "" {
			named[n.Name] = worlds[n]
		}
	}
	return named
}
