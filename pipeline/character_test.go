package pipeline_test

import (
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// bound gives each vertex to joint 1 by a share, and the rest to joint 0.
func bound(g *mesh.Mesh, share func(mesh.Vec3) float32) *mesh.Mesh {
	g = shapes.With(g, "JOINTS_0", func(mesh.Vec3) []float32 { return []float32{0, 1, 0, 0} })
	return shapes.With(g, "WEIGHTS_0", func(at mesh.Vec3) []float32 { return []float32{1 - share(at), share(at), 0, 0} })
}

// character skins a mesh to two joints at the origin. A clip takes the second through some values in a second.
func character(g *mesh.Mesh, path scene.Path, values ...float32) *scene.Scene {
	limb := &scene.Node{}
	root, body := &scene.Node{Children: []*scene.Node{limb}}, node(g, nil)
	body.Skin = &scene.Skin{Joints: []*scene.Node{root, limb}}
	s := &scene.Scene{Roots: []*scene.Node{body, root}}
	if values != nil {
		keys := &scene.Keyframes{Times: []float32{0, 1}, Values: values}
		s.Clips = []*scene.Clip{{Label: scene.Label{Name: "move"}, Channels: []*scene.Channel{{Node: limb, Path: path, Sampler: keys}}}}
	}
	return s
}

func drawnAt(s *scene.Scene, pose scene.Pose) *mesh.Mesh {
	in := s.Posed(pose).Instances()[0]
	return in.Frozen(in.Mesh.Primitives[0])
}

var atEnd = scene.Moment{Clip: "move", Time: 1}

func TestCoincidentBoxesOnDifferentBonesSeparateCleanly(t *testing.T) {
	t.Parallel()
	box := func(joint float32, colour ...float32) *mesh.Mesh {
		g := shapes.With(shapes.Bare(shapes.Cube(8)), mesh.Color, func(mesh.Vec3) []float32 { return colour })
		return bound(g, func(mesh.Vec3) float32 { return joint })
	}
	source := must(gltf.Write(character(mesh.Join(box(0, 1, 0, 0), box(1, 0, 0, 1)), scene.PathTranslation, 0, 0, 0, 5, 0, 0)))
	for _, textures := range []string{"auto", "keep", "none"} {
		b := bake(t, source, "faces=24", "outputs=mesh", "textures="+textures)
		apart := drawnAt(b.scene(t), atEnd)
		want := 2 * shapes.Volume(shapes.Cube(1))
		if volume := shapes.Volume(apart); apart.Triangles() != 24 || len(shapes.OpenEdges(apart)) > 0 || math.Abs(volume-want) > 1e-3 {
			t.Errorf("%s: %d faces hold %v, want 24 and %v", textures, apart.Triangles(), volume, want)
		}
		for v, at := range apart.Positions {
			if blue := apart.Attribute(mesh.Color).At(uint32(v))[2] > 0.5; blue != (at.X > 2.5) {
				t.Fatalf("%s: the vertex at %v has the other box's colour", textures, at)
			}
		}
	}
}

func TestSixWeightsBecomeTheFourLargest(t *testing.T) {
	g := shapes.Bare(shapes.Cube(1))
	for name, values := range map[string][]float32{
		"JOINTS_0": {0, 1, 2, 3}, "WEIGHTS_0": {0.05, 0.15, 0.05, 0.15}, "JOINTS_1": {4, 5, 0, 0}, "WEIGHTS_1": {0.2, 0.4, 0, 0},
	} {
		g = shapes.With(g, name, func(mesh.Vec3) []float32 { return values })
	}
	joints := []*scene.Node{{}, {}, {}, {}, {}, {}}
	body := node(g, nil)
	body.Skin = &scene.Skin{Joints: joints}
	b := bake(t, glb(body, &scene.Node{Children: joints}), "outputs=mesh")
	sets := b.primitive(t).Geometry.Influences()
	if len(sets) != 1 || !b.found("WEIGHTS_LIMITED") {
		t.Fatalf("%d sets of weights, and the findings %v", len(sets), b.Manifest.Findings)
	}
	want := map[float32]float32{5: 0.4, 4: 0.2, 1: 0.15, 3: 0.15}
	for k, joint := range sets[0].Joints.At(0) {
		if got := sets[0].Weights.At(0)[k]; math.Abs(float64(got-want[joint]/0.9)) > 0.005 || got == 0 {
			t.Errorf("joint %v has the weight %v, want %v", joint, got, want[joint]/0.9)
		}
	}
}

// A flat strip needs two faces at rest. Only its weights say that it bends in the middle.
func TestFacesGoWhereTheSkinBends(t *testing.T) {
	share := func(at mesh.Vec3) float32 { return min(1, max(0, 0.5+at.X*2)) }
	strip := bound(shapes.Bare(shapes.Sheet(48, func(u, v float64) mesh.Vec3 { return shapes.V(6*u-2, 0, v) })), share)
	const half = math.Sqrt2 / 2
	s := bake(t, must(gltf.Write(character(strip, scene.PathRotation, 0, 0, 0, 1, 0, 0, half, half))), "faces=16", "outputs=mesh",
		"textures=keep").scene(t)
	rest, bent := s.Meshes()[0].Primitives[0].Geometry, drawnAt(s, atEnd)
	for f := range slices.Chunk(rest.Indices, 3) {
		middle := func(g *mesh.Mesh) mesh.Vec3 {
			return g.Positions[f[0]].Add(g.Positions[f[1]]).Add(g.Positions[f[2]]).Scale(1.0 / 3)
		}
		at := middle(rest)
		if want := (mesh.Vec3{X: at.X * (1 - share(at)), Y: at.X * share(at), Z: at.Z}); middle(bent).Sub(want).Len() > 0.2 {
			t.Errorf("the face around %v bends to %v, want %v", at, middle(bent), want)
		}
	}
}

func TestTheGateSeesDamageThatOnlyAPoseShows(t *testing.T) {
	t.Parallel()
	arm := shapes.Move(shapes.Bare(shapes.Cube(6)), func(p mesh.Vec3) mesh.Vec3 { return mesh.Vec3{X: 4 * p.X, Y: p.Y / 2, Z: p.Z / 2} })
	right := bound(arm, func(at mesh.Vec3) float32 { return min(1, max(0, at.X)) })
	stiff := bound(arm, func(mesh.Vec3) float32 { return 0 })
	for name, turn := range map[string][]float32{"clip": {0, 0, 0, 1, 0, 0, 0.6, 0.8}, "bend": nil} {
		compare := func(g *mesh.Mesh) *voxkilnv1.Quality {
			opt := options()
			opt.Against = new(sourceOf(must(gltf.Write(character(right, scene.PathRotation, turn...)))))
			return must(pipeline.Validate(t.Context(), sourceOf(must(gltf.Write(character(g, scene.PathRotation, turn...)))), opt)).Quality
		}
		if q := compare(right); !q.Passed || len(q.Poses) < 2 {
			t.Errorf("%s: the source itself: %v", name, q)
		}
		if q := compare(stiff); q.Passed || !strings.Contains(q.GetDamagedPose(), name) {
			t.Errorf("%s: an arm that lost its weights: %v", name, q)
		}
	}
}

func TestWhatOnlyTheRestPoseHidesSurvives(t *testing.T) {
	// No clip moves the joint that holds the ball, but a game's own may.
	s := character(bound(shapes.Place(shapes.Bare(shapes.Cube(1)), 0.1, mesh.Vec3{X: 3}), func(mesh.Vec3) float32 { return 1 }), "")
	ball := node(shapes.Place(shapes.Icosphere(3), 0.4, mesh.Vec3{}), nil)
	hips, hand := s.Roots[0].Skin.Joints[0], s.Roots[0].Skin.Joints[1]
	hips.Children, hand.Children = append(hips.Children, node(shapes.Cube(8), nil)), []*scene.Node{ball}
	ball.Name = "ball"
	nodes := bake(t, must(gltf.Write(s)), "faces=300", "outputs=mesh").scene(t).Nodes()
	kept := nodes[slices.IndexFunc(nodes, func(n *scene.Node) bool { return n.Name == "ball" })]
	if kept.Mesh == nil || kept.Mesh.Primitives[0].Geometry.Triangles() < 100 {
		t.Error("the ball in the box lost its faces")
	}
}

func TestBakedMorphsStillMoveAndShade(t *testing.T) {
	g := shapes.Ground(40, func(_, _ float64) float64 { return 0 })
	g = shapes.With(shapes.Bare(g), "TEXCOORD_0", func(at mesh.Vec3) []float32 { return []float32{at.X, at.Z} })
	hill := func(at mesh.Vec3) float32 { return 0.3 * float32(math.Sin(math.Pi*float64(at.X))) }
	g = shapes.With(g, mesh.Position, func(at mesh.Vec3) []float32 { return []float32{0, hill(at), 0} })
	g.Attributes[len(g.Attributes)-1].Target = 1
	n := node(g, painted(scene.SlotBaseColor, plain(8, color.NRGBA{R: 200, A: 255})))
	n.Mesh.Weights = []float32{0}
	b := bake(t, glb(n), "faces=100", "outputs=mesh", "textures=bake")
	raised := drawnAt(b.scene(t), scene.Morph(0))
	for v, at := range raised.Positions {
		want := shapes.V(-0.3*math.Pi*math.Cos(math.Pi*float64(at.X)), 1, 0).Unit()
		if normal := raised.Attribute(mesh.Normal).Vec3(uint32(v)); math.Abs(float64(at.Y-hill(at))) > 0.002 || normal.Dot(want) < 0.98 {
			t.Fatalf("a vertex rises to %v and faces %v, want a height of %v and %v", at, normal, hill(at), want)
		}
	}
	if poses := b.Manifest.Quality.Poses; !slices.Equal(poses, []string{"morph target 0"}) {
		t.Errorf("the gate saw %q", poses)
	}
}

func TestClipsCountTowardTheByteBudget(t *testing.T) {
	t.Parallel()
	s := character(bound(shapes.Bare(shapes.Cube(1)), func(at mesh.Vec3) float32 { return min(1, max(0, at.X)) }), scene.PathTranslation,
		0, 0, 0, 0, 0, 0)
	keys := s.Clips[0].Channels[0].Sampler
	keys.Times, keys.Values = nil, nil
	for i := range 20_000 {
		keys.Times, keys.Values = append(keys.Times, float32(i)/60), append(keys.Values, float32(math.Sin(float64(i)/100)), 0, 0)
	}
	source := must(gltf.Write(s))
	usual, tight := bake(t, source, "outputs=mesh"), bake(t, source, "outputs=mesh", "max-bytes=20KB")
	if a, b := len(usual.Files["model.glb"]), len(tight.Files["model.glb"]); !usual.found("KEYFRAMES_DROPPED") || a > len(source)/3 ||
		a < 20_000 || b > 20_000 {
		t.Errorf("%d bytes became %d, and %d for a budget of 20,000", len(source), a, b)
	}
	refused := refusal(t, voxkilnv1.ReasonOverBudget, source, "outputs=mesh", "max-bytes=20KB", "keyframe-tolerance=0.00001")
	if !strings.Contains(refused.remedy, "keyframe-tolerance") {
		t.Errorf("the remedy is %q", refused.remedy)
	}
}

func TestBakingLeavesAMorphOfColours(t *testing.T) {
	g := shapes.With(shapes.Icosphere(3), mesh.Color, func(mesh.Vec3) []float32 { return []float32{0, 0, 1} })
	g = shapes.With(g, mesh.Color, func(mesh.Vec3) []float32 { return []float32{1, 0, 0} })
	g.Attributes[len(g.Attributes)-1].Target = 1
	n := node(g, nil)
	n.Mesh.Weights = []float32{0}
	b := bake(t, glb(n), "faces=300", "outputs=mesh", "textures=bake")
	if !slices.ContainsFunc(b.primitive(t).Geometry.Attributes,
		func(a mesh.Attribute) bool { return a.Target == 1 && a.Name == mesh.Color }) || !b.found("MATERIAL_KEPT") {
		t.Errorf("the target's colours are gone, with the findings %v", b.Manifest.Findings)
	}
}
