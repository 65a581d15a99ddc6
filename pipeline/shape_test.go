package pipeline_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline"
)

// geometries returns every primitive of the model.
func (b baked) geometries(t *testing.T) (all []*mesh.Mesh) {
	for _, m := range b.scene(t).Meshes() {
		for _, p := range m.Primitives {
			all = append(all, p.Geometry)
		}
	}
	return all
}

func facesWhere(geometries []*mesh.Mesh, keep func(mesh.Vec3) bool) (n int) {
	for _, g := range geometries {
		n += shapes.Where(g, func(_ int, middle mesh.Vec3) bool { return keep(middle) }).Triangles()
	}
	return n
}

func TestClosedSurfacesStayClosedInEveryMode(t *testing.T) {
	slow(t)
	t.Parallel()
	upper := func(_ int, p mesh.Vec3) bool { return p.Y > 0.1 }
	sphere := shapes.Bumpy(3, 0.02)
	for name, source := range map[string][]byte{
		"flat normals":   glb(node(shapes.Flat(sphere), nil)),
		"six UV islands": glb(node(shapes.CubeSphere(13), painted(scene.SlotBaseColor, ramp(64)))),
		"two meshes": glb(node(shapes.Where(sphere, upper), nil),
			node(shapes.Where(sphere, func(f int, p mesh.Vec3) bool { return !upper(f, p) }), matte())),
	} {
		for _, mode := range []string{"keep", "bake", "none"} {
			b := bake(t, source, "faces=200", "outputs=mesh", "textures="+mode)
			if open, a := len(shapes.OpenEdges(b.geometries(t)...)), b.artifact("model.glb"); open > 0 || a.GetTriangles() != 200 ||
				a.GetTextures() != mode {
				t.Errorf("%s, %s: %d open edges in %v", name, mode, open, a)
			}
		}
	}
}

func TestOnlyWhatIsHiddenForGoodIsRemovedOnRequest(t *testing.T) {
	t.Parallel()
	box, ball := shapes.Bare(shapes.Cube(1)), shapes.Place(shapes.Bumpy(3, 0.1), 0.5, mesh.Vec3{})
	glass, moving := matte(), &scene.Scene{Roots: []*scene.Node{node(box, nil), node(ball, nil)}}
	glass.AlphaMode, glass.BaseColor[3] = scene.AlphaBlend, 0.5
	moving.Clips = []*scene.Clip{{Channels: []*scene.Channel{{
		Node: moving.Roots[0], Path: scene.PathTranslation, Sampler: &scene.Keyframes{Times: []float32{0, 1},
			Values: []float32{0, 0, 0, 0, 5, 0}},
	}}}}
	for name, c := range map[string]struct {
		source  []byte
		setting string
		stays   bool
	}{
		"one mesh":      {glb(node(mesh.Join(box, ball), nil)), "remove-hidden", false},
		"two meshes":    {glb(node(box, nil), node(ball, nil)), "remove-hidden", false},
		"kept":          {glb(node(mesh.Join(box, ball), nil)), "keep-hidden", true},
		"behind glass":  {glb(node(box, glass), node(ball, nil)), "remove-hidden", true},
		"under its lid": {must(gltf.Write(moving)), "remove-hidden", true},
	} {
		b := bake(t, c.source, "faces=400", "outputs=mesh", "textures=none", c.setting+"=yes")
		inside := facesWhere(b.geometries(t), func(p mesh.Vec3) bool { return p.Len() < 0.9 })
		if c.stays && inside < 380 || !c.stays && inside > 0 || b.found("HIDDEN_REMOVED") == c.stays {
			t.Errorf("%s: the ball has %d faces, with %v", name, inside, b.Manifest.Findings)
		}
	}
}

func TestACupKeepsItsInsideAndAHollowWallDoesNotWhenHiddenSurfacesGo(t *testing.T) {
	t.Parallel()
	outline := [][2]float64{{0, 0}, {1, 0}, {1, 2}, {0.8, 2}, {0.8, 0.2}, {0, 0.2}, {0, 0.2}}
	cup := shapes.Bare(shapes.Sheet(50, func(u, v float64) mesh.Vec3 {
		i, f := math.Modf(v * 5)
		a, b := outline[int(i)], outline[int(i)+1]
		sin, cos := math.Sincos(2 * math.Pi * math.Mod(u, 1))
		return shapes.V((a[0]+f*(b[0]-a[0]))*cos, a[1]+f*(b[1]-a[1]), -(a[0]+f*(b[0]-a[0]))*sin)
	}))
	g := bake(t, glb(node(cup, nil)), "faces=400", "outputs=mesh", "remove-hidden=yes").primitive(t).Geometry
	if ratio := shapes.Area(g) / shapes.Area(cup); ratio < 0.98 || len(shapes.OpenEdges(g)) > 0 {
		t.Errorf("the cup has %.2f of its area, and %d open edges", ratio, len(shapes.OpenEdges(g)))
	}
	twoSided := matte()
	twoSided.DoubleSided = true
	wall := mesh.Join(shapes.Icosphere(4), shapes.Reversed(shapes.Place(shapes.Icosphere(4), 0.98, mesh.Vec3{})))
	g = bake(t, glb(node(wall, twoSided)), "faces=400", "outputs=mesh", "remove-hidden=yes").primitive(t).Geometry
	if volume := shapes.Volume(g); g.Triangles() != 400 || volume < 4.1 {
		t.Errorf("%d faces hold %.2f, want one wall around 4.19", g.Triangles(), volume)
	}
}

func TestTilesBakedApartStillMeet(t *testing.T) {
	t.Parallel()
	for _, compress := range []string{"none", "meshopt"} {
		var seams [2]map[[2]mesh.Vec3]bool
		for i := range seams {
			tile := shapes.Bare(shapes.Sheet(32, func(u, v float64) mesh.Vec3 {
				u += float64(i)
				return shapes.V(u, 0.05*u*u*math.Sin(9*u)*math.Cos(7*v), -v)
			}))
			g := bake(t, glb(node(tile, nil)), "faces=300", "outputs=mesh", "lock-borders=yes", "compress="+compress).primitive(t).Geometry
			seams[i] = map[[2]mesh.Vec3]bool{}
			for edge := range shapes.OpenEdges(g) {
				if edge[0].X == 1 && edge[1].X == 1 {
					seams[i][[2]mesh.Vec3{edge[i], edge[1-i]}] = true
				}
			}
		}
		if len(seams[0]) != 32 || !reflect.DeepEqual(seams[0], seams[1]) {
			t.Errorf("%s: the tiles have %d and %d edges along the seam, or they differ", compress, len(seams[0]), len(seams[1]))
		}
	}
}

func TestAMirroredModelIsNotInsideOut(t *testing.T) {
	t.Parallel()
	var voxels [2]int
	for i, sign := range []float64{1, -1} {
		cube := node(shapes.Flat(shapes.Cube(10)), matte())
		cube.Scale = &[3]float64{sign, 1, 1}
		b := bake(t, glb(cube), "faces=12", "textures=bake")
		voxels[i] = b.voxels().Count()
		if volume, q := shapes.Volume(b.primitive(t).Geometry), b.Manifest.Quality; math.Abs(volume-8) > 0.01 || q.LitDb < 50 ||
			b.scene(t).Roots[0].Local()[0] != sign {
			t.Errorf("at a scale of %v the volume is %v, with %v", sign, volume, q)
		}
	}
	if voxels[0] != voxels[1] {
		t.Errorf("the voxel counts are %v", voxels)
	}
}

func TestAMorphTargetKeepsTheVerticesThatItNeeds(t *testing.T) {
	t.Parallel()
	g := shapes.With(shapes.Bare(shapes.Ground(40, func(u, v float64) float64 { return 0.02 * math.Sin(9*u*v) })), mesh.Position,
		func(p mesh.Vec3) []float32 {
			return []float32{0, 0.2 * float32(math.Exp(-100*math.Pow(math.Hypot(float64(p.X)-0.3, float64(p.Z)+0.3), 2))), 0}
		})
	g.Attributes[0].Target = 1
	sheet := node(g, nil)
	sheet.Mesh.Weights = []float32{1}
	if q := bake(t, glb(sheet), "faces=300", "outputs=mesh").Manifest.Quality; q.MaxGapPercent > 1 {
		t.Errorf("got %v", q)
	}
}

func TestInstancesThatCannotFitLeaveTheirFacesToTheRest(t *testing.T) {
	slow(t)
	t.Parallel()
	rivet, nodes := node(shapes.Place(shapes.Bare(shapes.Cube(1)), 0.01, mesh.Vec3{}), nil), []*scene.Node{node(shapes.Icosphere(4), nil)}
	for _, p := range shapes.Icosphere(1).Positions {
		nodes = append(nodes,
			&scene.Node{Mesh: rivet.Mesh, Transform: scene.Transform{Translation: &[3]float64{float64(p.X), float64(p.Y), float64(p.Z)}}})
	}
	if _, err := pipeline.Bake(t.Context(), sourceOf(glb(nodes...)), options("faces=1000", "outputs=mesh")); !strings.Contains(
		fmt.Sprint(err), "--allow PART_REMOVED") {
		t.Errorf("without leave to lose them, got %v", err)
	}
	b := bake(t, glb(nodes...), "faces=1000", "outputs=mesh", "textures=none", "allow=PART_REMOVED")
	if b.primitive(t).Geometry.Triangles() != 1000 || !b.found("PART_REMOVED") {
		t.Errorf("the body has %d faces, with %v", b.primitive(t).Geometry.Triangles(), b.Manifest.Findings)
	}
}

func TestAPartThatAClipGrowsIsJudgedAtFullSize(t *testing.T) {
	t.Parallel()
	popup := node(shapes.Icosphere(3), nil)
	popup.Scale, popup.Translation = &[3]float64{}, &[3]float64{3}
	keys := &scene.Keyframes{Times: []float32{0, 1}, Values: []float32{0, 0, 0, 1, 1, 1}}
	b := bake(t, must(gltf.Write(&scene.Scene{
		Roots: []*scene.Node{node(shapes.Icosphere(3), nil), popup},
		Clips: []*scene.Clip{{Channels: []*scene.Channel{{Node: popup, Path: scene.PathScale, Sampler: keys}}}},
	})), "faces=600", "outputs=mesh")
	if n := b.scene(t).Roots[1]; n.Mesh == nil || n.Mesh.Primitives[0].Geometry.Triangles() < 250 || *n.Scale != [3]float64{} {
		t.Errorf("the part is now %+v, with %v", n, b.Manifest.Findings)
	}
}
