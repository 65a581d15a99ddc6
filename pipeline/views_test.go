package pipeline_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/cottage"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A sitter is a source with what was baked from it.
type sitter struct {
	baked
	source []byte
}

func sit(t *testing.T, source []byte, settings ...string) sitter {
	return sitter{bake(t, source, settings...), source}
}

type drawnView struct {
	*voxkilnv1.View
	picture *image.NRGBA
}

// try draws a shot, which is given as the fields of its JSON. As a worker does, it hands over only the files that the shot needs.
func (s sitter) try(t *testing.T, fields string) (map[string]drawnView, error) {
	shot := &voxkilnv1.Shot{}
	must(0, voxkilnv1.DecodeJSON([]byte("{"+fields+"}"), shot))
	needed := &pipeline.Result{Manifest: s.Manifest, Files: map[string][]byte{}}
	for _, a := range recipe.ViewedFiles(s.Manifest, shot).All(s.Manifest) {
		needed.Files[a.Name] = s.Files[a.Name]
	}
	views, files, err := pipeline.Views(t.Context(), sourceOf(s.source), needed, pipeline.Options{Shot: shot})
	drawn := map[string]drawnView{}
	for _, v := range views {
		drawn[v.Name] = drawnView{v, must(png.Decode(bytes.NewReader(files[v.Name]))).(*image.NRGBA)}
	}
	return drawn, err
}

func (s sitter) draw(t *testing.T, fields string) map[string]drawnView {
	t.Helper()
	drawn, err := s.try(t, fields)
	if err != nil {
		t.Fatalf("%s: %v", fields, err)
	}
	return drawn
}

// A patch is some pixels of a frame: their middle in metres, and their area in square metres.
type patch struct{ x, y, area float64 }

func (v drawnView) patch(frame int, wanted func(color.NRGBA) bool) (p patch) {
	side, w := int(v.Side), v.Windows[frame]
	pixel := 2 * w.Radius / float64(side)
	var count float64
	for i := range side * side {
		if c := v.picture.NRGBAAt(frame%16*side+i%side, frame/16*side+i/side); c.A > 127 && wanted(c) {
			count++
			p.x += w.X - w.Radius + (float64(i%side)+0.5)*pixel
			p.y += w.Y + w.Radius - (float64(i/side)+0.5)*pixel
		}
	}
	return patch{p.x / max(count, 1), p.y / max(count, 1), count * pixel * pixel}
}

// matches reports whether two patches are there, and are within 3 cm and a tenth of their area of each other.
func (p patch) matches(q patch) bool {
	return p.area > 0 && math.Hypot(p.x-q.x, p.y-q.y) < 0.03 && math.Abs(p.area-q.area) < p.area/10
}

func anyPixel(color.NRGBA) bool     { return true }
func redPixel(c color.NRGBA) bool   { return c.R/3 > max(c.G, c.B) }
func greenPixel(c color.NRGBA) bool { return c.G/3 > max(c.R, c.B) }
func bluePixel(c color.NRGBA) bool  { return c.B/3 > max(c.R, c.G) }

func ofPart(index int) func(color.NRGBA) bool {
	return func(c color.NRGBA) bool { return 256*int(c.R)+int(c.G) == index+1 }
}

func TestViewsOfACottage(t *testing.T) {
	t.Parallel()
	s := sit(t, must(cottage.GLB()), "faces=900", "textures=keep", "outputs=mesh,collision", "collision=hull")
	rest := s.draw(t, `"turn": 0, "views": ["source", "result"]`)
	ball := rest["source"].patch(0, redPixel)
	const gemArea = math.Pi * 0.5 * 0.5

	t.Run("contents", func(t *testing.T) {
		source, images := rest["source"], rest["result"].Images
		if len(source.Clips) != 1 || source.Clips[0].Seconds != 0.4 || !slices.Equal(source.Variants, []string{"Winter"}) {
			t.Errorf("it lists the clips %v and the variants %q", source.Clips, source.Variants)
		}
		if math.Abs(source.SizeMetres[1]-2.8) > 0.01 || len(images) != 1 || images[0].Width != 64 || images[0].Material != "plaster" {
			t.Errorf("its size is %v, and its images %v", source.SizeMetres, images)
		}
	})
	t.Run("a cut shows the inside", func(t *testing.T) {
		for from, percent := range map[string]string{"front": "20", "top": "45"} {
			cut := `"cut": {"from": "` + from + `", "percent": ` + percent + `}`
			for name, view := range s.draw(t, `"turn": 5, "views": ["source", "result"], `+cut) {
				if gem := view.patch(0, greenPixel); gem.area < 0.6*gemArea || rest[name].patch(0, greenPixel).area > 0 {
					t.Errorf("cut from the %s, the %s shows %v of the gem", from, name, gem)
				}
			}
		}
	})
	t.Run("a clip moves both and the shapes", func(t *testing.T) {
		film := s.draw(t, `"play": true, "pose": {"clip": "Roll"}, "views": ["source", "result", "collision"]`)
		worst, last := s.Manifest.Quality.WorstPose, int(film["source"].Frames)-1
		if times := film["result"].Seconds; worst.GetClip() != "Roll" || !slices.Contains(times, worst.Seconds) || times[last] != 0.4 {
			t.Errorf("the frames are at %v, and the worst pose is %v", times, worst)
		}
		end := film["source"].patch(last, redPixel)
		if !ball.matches(film["result"].patch(0, redPixel)) || !end.matches(film["result"].patch(last, redPixel)) || end.x-ball.x < 1 {
			t.Errorf("the ball goes from %v to %v, or the result's does not follow it", ball, end)
		}
		for _, frame := range []int{0, last} {
			if drawn, shapes := film["source"].patch(frame, anyPixel), film["collision"].patch(frame, anyPixel); !drawn.matches(shapes) {
				t.Errorf("in frame %d the model is %v, and its shapes %v", frame, drawn, shapes)
			}
		}
	})
	t.Run("a variant", func(t *testing.T) {
		for name, view := range s.draw(t, `"turn": 0, "views": ["source", "result"], "variant": "Winter"`) {
			if !ball.matches(view.patch(0, bluePixel)) {
				t.Errorf("the ball of the %s is not blue", name)
			}
		}
	})
	t.Run("a window lies where it says", func(t *testing.T) {
		view := s.draw(t, `"views": ["result"], "window": {"x": -0.4, "y": 1.3, "radius": 0.7}`)["result"]
		if got := view.patch(0, redPixel); !ball.matches(got) || math.Abs(view.Windows[0].Radius-0.7) > 1e-6 {
			t.Errorf("the ball is %v, and %v in the window %v", ball, got, view.Windows)
		}
	})
	t.Run("a hidden part", func(t *testing.T) {
		if gem := s.draw(t, `"turn": 0, "views": ["part"], "part": 1`)["part"].patch(0, anyPixel); !gem.matches(patch{0, 0, gemArea}) {
			t.Errorf("the gem is %v", gem)
		}
	})
	t.Run("the atlas", func(t *testing.T) {
		drawn := s.draw(t, `"views": ["atlas", "uvs"]`)
		white := drawn["atlas"].patch(0, func(c color.NRGBA) bool { return c.R == 255 })
		if edges := drawn["uvs"].patch(0, anyPixel); !white.matches(patch{-0.5, 0, 1}) || edges.area < 0.005 || edges.area > 0.2 {
			t.Errorf("its white half is %v, and its edges %v", white, edges)
		}
	})
	t.Run("what is not there", func(t *testing.T) {
		for fields, want := range map[string]string{
			`"views": ["sorce"]`:                         `"source"`,
			`"views": ["voxels"]`:                        "nothing",
			`"views": ["atlas", "result"]`:               "apart",
			`"views": ["atlas"], "image": 1`:             "no image 1",
			`"views": ["part"], "part": 3`:               "no part 3",
			`"level": 1`:                                 "no level 1",
			`"level": 4294967295`:                        "no level",
			`"turn": 16`:                                 "from 0 to 15",
			`"play": true`:                               "needs a clip",
			`"pose": {}`:                                 "one of",
			`"pose": {"clip": "Roll", "bend": 1}`:        "one of",
			`"pose": {"clip": "Roll", "seconds": "NaN"}`: "0 or more",
			`"pose": {"clip": "Roll", "namesakes": 1}`:   "no clip",
			`"variant": "Summer"`:                        "no variant",
			`"cut": {"from": "left", "percent": 5}`:      "front or top",
			`"cut": {"from": "top"}`:                     "from 1 to 99",
			`"window": {"x": 1}`:                         "above 0",
			`"window": {"x": "Infinity", "radius": 1}`:   "give metres",
		} {
			if _, err := s.try(t, fields); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", fields, err, want)
			}
		}
	})
}

func TestViewsShowEachLevelWithItsParts(t *testing.T) {
	t.Parallel()
	for _, settings := range [][]string{{"lod-layout=files", "join=true"}, {"lod-layout=chain", "engine=three"}} {
		s := sit(t, must(cottage.GLB()), append(settings, "lods=300", "textures=keep", "outputs=mesh,impostor")...)
		var edges []float64
		for _, level := range []string{"0", "1", "2"} {
			drawn := s.draw(t, `"turn": 1, "views": ["source", "result", "wireframe", "source-parts", "result-parts"], "level": `+level)
			edges = append(edges, drawn["wireframe"].patch(0, func(c color.NRGBA) bool { return c.R < 110 }).area)
			ball := drawn["source"].patch(0, redPixel)
			if level == "2" { // Cards only look like it.
				continue
			}
			for _, got := range []patch{
				drawn["result"].patch(0, redPixel), drawn["source-parts"].patch(0, ofPart(2)), drawn["result-parts"].patch(0, ofPart(2)),
			} {
				if !ball.matches(got) {
					t.Errorf("%v, level %s: the ball is %v, want %v", settings, level, got, ball)
				}
			}
		}
		if edges[0] <= edges[1] || edges[1] <= edges[2] {
			t.Errorf("%v: the levels' edges cover %v", settings, edges)
		}
	}
}

func TestViewsShowARigsVariantsFromVoxelsOrBlocks(t *testing.T) {
	t.Parallel()
	const variants = `recipe={rig: true, vpm: 16, variants: [
		{name: blue, operations: [{action: paint, shape: box, parts: [b], at: [1, 0, 0], size: [2, 2, 2], colour: "#0000ff"}]},
		{name: capped, shell: true, operations: [
			{action: add, shape: box, parts: [b], at: [1, 0.75, 0], size: [1, 0.5, 1], colour: "#00ff00"}]},
		{name: green, operations: [{action: recolour, colours: {"#ff0000": "#00ff00"}}]}]}`
	var nodes []*scene.Node
	for i, name := range []string{"a", "b"} {
		m := scene.DefaultMaterial()
		m.BaseColor, m.Metallic = [4]float32{1, 0, 0, 1}, 0
		nodes = append(nodes, node(shapes.Place(shapes.Cube(1), 0.5, mesh.Vec3{X: float32(2*i - 1)}), m))
		nodes[i].Name = name
	}
	voxels, blocks := sit(t, glb(nodes...), variants, "outputs=voxels"), sit(t, glb(nodes...), variants, "outputs=blocks")
	for name, colour := range map[string]func(color.NRGBA) bool{"blue": bluePixel, "capped": greenPixel, "green": greenPixel} {
		shot := `"turn": 0, "views": ["voxels"], "variant": "` + name + `"`
		a, b := voxels.draw(t, shot)["voxels"], blocks.draw(t, shot)["voxels"]
		if got, want := a.patch(0, colour), b.patch(0, colour); !got.matches(want) || !a.patch(0, anyPixel).matches(b.patch(0, anyPixel)) {
			t.Errorf("%s changes %v of the voxels, and %v of the blocks", name, got, want)
		}
	}

	rig := sit(t, voxels.Files["voxels.vox"], "outputs=mesh,voxels", "source-vpm=16")
	for name, view := range rig.draw(t, `"turn": 0, "views": ["source-parts", "result-parts", "voxels-parts"]`) {
		if a, b := view.patch(0, ofPart(0)), view.patch(0, ofPart(1)); min(a.area, b.area) < 1 || b.x-a.x < 1.5 {
			t.Errorf("as a source, the rig has the parts %v and %v in %s", a, b, name)
		}
	}
}

func TestAnExactRuleSelectsOnePart(t *testing.T) {
	t.Parallel()
	var nodes []*scene.Node
	for i, names := range [][2]string{
		{"Bolt*", "steel"}, {"Bolt 2", "steel"}, {"Bolt*", "steel"}, {"Bolt*", "st??l"}, {"Bolt*", ""},
		{"", ""}, {"", ""}, {"Rock", "stone"}, {"Rock_LOD1", "stone"},
	} {
		m := scene.DefaultMaterial()
		m.Name = names[1]
		nodes = append(nodes, node(shapes.Place(shapes.Cube(1), 0.3, mesh.Vec3{X: float32(min(i, 7))}), m))
		nodes[i].Name = names[0]
	}
	nodes[1].Mesh.Name = "Rock"
	nodes[0].Children = nodes[1:3]
	nodes[7].Children = nodes[8:] // A chain moves the mesh of "Rock" to a node with no name.
	source := glb(slices.Concat(nodes[:1], nodes[3:8])...)
	opt := options("outputs=mesh", "lod-layout=chain")
	listed := must(pipeline.Bake(t.Context(), sourceOf(source), opt)).Manifest.MeshParts
	if !slices.ContainsFunc(listed, func(p *voxkilnv1.MeshPart) bool { return p.GetSourceNode() == "Rock" }) {
		t.Fatalf("no part was moved: %v", listed)
	}
	for _, part := range listed {
		rule := &voxkilnv1.Rule{Exact: new(true), Node: &part.Node, Material: &part.Material, Namesake: part.Namesake, Remove: new(true)}
		if part.SourceNode != nil {
			rule.Node = part.SourceNode
		}
		opt.Recipe.Rules = []*voxkilnv1.Rule{rule}
		result, err := pipeline.Bake(t.Context(), sourceOf(source), opt)
		if err != nil {
			t.Fatalf("%v: %v", rule, err)
		}
		gone := slices.DeleteFunc(result.Manifest.MeshParts, func(p *voxkilnv1.MeshPart) bool { return p.FacesAfter > 0 })
		if len(gone) != 1 || gone[0].Node != part.Node || gone[0].Material != part.Material || gone[0].GetNamesake() != part.GetNamesake() {
			t.Errorf("%v removes %v", rule, gone)
		}
	}
}
