package gltf_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// everything returns a scene with one of each thing that a file can hold.
func everything() *scene.Scene {
	label := func(name string) scene.Label {
		return scene.Label{Name: name, Extras: json.RawMessage(`{"id":12345678901234567890,"note":"<é>"}`)}
	}
	img, _ := scene.NewImage(blankPNG(2, 2))
	img.Label = label("image")
	paint := scene.DefaultMaterial()
	paint.Label = label("paint")
	paint.AlphaMode = scene.AlphaMask
	paint.AlphaCutoff = 0.25
	paint.Metallic = 0
	paint.DoubleSided = true
	paint.PBRExtras = json.RawMessage(`8`)
	paint.Extensions = map[string]json.RawMessage{"KHR_materials_sheen": json.RawMessage(`{"sheenRoughnessFactor":0.5}`)}
	paint.Textures = []scene.TextureUse{
		{
			Slot:         scene.SlotBaseColor,
			Image:        img,
			Sampler:      scene.Sampler{WrapU: scene.WrapClamp, MagFilter: scene.FilterNearest},
			SamplerLabel: label("pixels"),
		},
		{
			Slot:      scene.SlotOcclusion,
			Image:     img,
			Scale:     new(float32(0.5)),
			Transform: &scene.UVTransform{Rotation: 1, Scale: [2]float32{2, 1}},
		},
		{Slot: "extensions/KHR_materials_sheen/sheenColorTexture", Image: img, UseExtras: json.RawMessage(`7`)},
	}
	g := &mesh.Mesh{Positions: []mesh.Vec3{{}, {X: 1}, {Y: 1}}, Indices: []uint32{0, 1, 2}, Attributes: []mesh.Attribute{
		{Name: mesh.Color, Width: 3, Values: []float32{1, 0, 0, 0, 1, 0, 0, 0, 0.2}},
		{Name: "JOINTS_0", Width: 4, Values: make([]float32, 12)},
		{Name: "TEXCOORD_0", Width: 2, Values: []float32{0, 0, 3, 0, 0, -1}},
		{Name: "WEIGHTS_0", Width: 4, Values: []float32{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}},
		{Name: "_HEAT", Width: 1, Values: []float32{7, 8, 9}},
		{Name: mesh.Position, Target: 1, Width: 3, Values: []float32{0, 0, 1, 0, 0, 0, 0, 0, 0}},
	}}
	night := &scene.Variant{Label: label("night")}
	body := &scene.Mesh{Label: label("body"), Weights: []float32{0.5}, Primitives: []*scene.Primitive{
		{Geometry: g, Material: paint, Variants: []scene.VariantMaterial{{Variant: night, Material: scene.DefaultMaterial()}}},
	}}
	wire := &scene.Mesh{Weights: []float32{}, Primitives: []*scene.Primitive{
		{Topology: scene.Lines, Geometry: &mesh.Mesh{Positions: []mesh.Vec3{{}, {Z: 1}}, Indices: []uint32{0, 1}}},
	}}
	muzzle := &scene.Node{
		Label: label("muzzle"), Transform: scene.Transform{Translation: &[3]float64{0, 0.1, 2}, Rotation: &[4]float64{0, 1, 0, 0}},
		Camera: &scene.Camera{JSON: json.RawMessage(`{"perspective":{"yfov":1,"znear":0.1},"type":"perspective"}`)},
		Light:  &scene.Light{JSON: json.RawMessage(`{"type":"point"}`)},
	}
	turret := &scene.Node{
		Label: label("turret"), Mesh: body, Children: []*scene.Node{muzzle},
		Skin: &scene.Skin{
			Label:        label("skin"),
			Joints:       []*scene.Node{muzzle},
			Skeleton:     muzzle,
			InverseBinds: []mesh.Matrix{mesh.Identity()},
		},
	}
	fence := &scene.Node{
		Mesh: wire, Transform: scene.Transform{Matrix: &mesh.Matrix{0: -1, 5: 1, 10: 1, 15: 1}},
		Instancing: &scene.Instancing{
			Count:      2,
			Attributes: []mesh.Attribute{{Name: "TRANSLATION", Width: 3, Values: []float32{0, 0, 0, 1, 0, 0}}},
		},
	}
	return &scene.Scene{
		Label: label("scene"), Roots: []*scene.Node{turret}, Variants: []*scene.Variant{night}, Copyright: "CC0",
		Others: []*scene.Alternate{{Label: label("other"), Roots: []*scene.Node{turret, fence}}}, FileExtras: json.RawMessage(`[1]`),
		Clips: []*scene.Clip{{Label: label("aim"), Channels: []*scene.Channel{
			{Node: muzzle, Path: scene.PathScale, Sampler: &scene.Keyframes{Times: []float32{0, 1}, Values: []float32{1, 1, 1, 2, 2, 2}}},
			{
				Node:    turret,
				Path:    scene.PathWeights,
				Sampler: &scene.Keyframes{Interpolation: scene.Step, Times: []float32{0, 1}, Values: []float32{0, 1}},
			},
		}}},
	}
}

func write(t *testing.T, s *scene.Scene) []byte {
	t.Helper()
	data, err := gltf.Write(s)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestASceneComesBackAsItWas(t *testing.T) {
	data := write(t, everything())
	back := read(t, data)
	if !reflect.DeepEqual(back, everything()) {
		t.Errorf("the scene changed; it was written as %s", data[20:bytes.Index(data, []byte("BIN\x00"))])
	}
	if !bytes.Equal(write(t, back), data) {
		t.Error("equal scenes gave different bytes")
	}
}

func TestMeshesKeepTheirIndicesAroundTheSixteenBitLimit(t *testing.T) {
	for _, side := range []int{254, 255, 256} {
		g := shapes.Ground(side, func(u, _ float64) float64 { return u })
		data := write(t, &scene.Scene{Roots: []*scene.Node{{Mesh: &scene.Mesh{Primitives: []*scene.Primitive{{Geometry: g}}}}}})
		wide := bytes.Contains(data, []byte(`"componentType":5125`))
		if !reflect.DeepEqual(geometry(read(t, data)), g) || wide != (side >= 255) {
			t.Errorf("%d vertices changed, or 32-bit indices = %t", len(g.Positions), wide)
		}
	}
}

func TestAGLBCutAnywhereIsRefusedAsShort(t *testing.T) {
	data := write(t, everything())
	for n := 4; n < len(data); n++ {
		_, _, _, err := try(t, data[:n], nil)
		if failure, _ := errors.AsType[*voxkilnv1.Failure](err); !strings.Contains(failure.GetMessage(), "cut short") {
			t.Fatalf("%d of %d bytes gave %v", n, len(data), err)
		}
	}
}
