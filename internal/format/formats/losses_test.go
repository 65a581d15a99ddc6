package formats_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/format/obj"
	"github.com/voxkiln/voxkiln/internal/format/ply"
	"github.com/voxkiln/voxkiln/internal/testkit/formattest"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// triangle returns a glTF whose accessors are all zeros: 0 is a VEC3, 1 a VEC2, 2 a MAT2, 3 a MAT4 and 4 a SCALAR.
func triangle(attributes, members string) string {
	var accessors []string
	for _, kind := range []string{"VEC3", "VEC2", "MAT2", "MAT4", "SCALAR"} {
		accessors = append(accessors, fmt.Sprintf(`{"componentType":5126,"count":3,"type":%q}`, kind))
	}
	return `{"asset":{"version":"2.0"},"accessors":[` + strings.Join(accessors, ",") + `],"materials":[{}],
		"meshes":[{"extras":{"heat":0},"primitives":[{"attributes":{"POSITION":0` + attributes + `},"material":0}]}]` + members + `}`
}

func wood(texture, file string) string {
	return `,"materials":[{"name":"wood","emissiveTexture":{"index":0}}],"textures":[` + texture + `],"images":[{"uri":"` + file + `"}]`
}

func pointing(pointer string) string {
	return `,"animations":[{"name":"idle","samplers":[{"input":4,"output":4}],
		"channels":[{"sampler":0,"target":{"path":"pointer","extensions":{"KHR_animation_pointer":{"pointer":"` + pointer + `"}}}}]}]`
}

func wavefront(library, colour, uv string) string {
	return fmt.Sprintf("mtllib %s\nusemtl wood\nv 0 0 0%s\nv 1 0 0%[2]s\nv 0 1 0%[2]s\nvt 0 0\nf 1%[3]s 2%[3]s 3%[3]s\n",
		library, colour, uv)
}

func scan(properties, values string) string {
	return "ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n" +
		properties + "element face 1\nproperty list uchar int vertex_indices\nend_header\n" +
		fmt.Sprintf("0 0 0%s\n1 0 0%[1]s\n0 1 0%[1]s\n3 0 1 2\n", values)
}

func TestOnlyWhatWouldHaveHadAnEffectIsALoss(t *testing.T) {
	const (
		loss, warning  = voxkilnv1.SeverityError, voxkilnv1.SeverityWarning
		image, library = "TEXTURE_WITHOUT_IMAGE", "MATERIALS_MISSING"
		uvs, plain     = `,"TEXCOORD_0":1`, `{"source":0}`
		missing        = `the texture "a.png" of material "wood" is missing; put it in the model's folder`
	)
	files := formattest.Files{
		"a.mtl": "newmtl wood\nmap_Kd a.png", "b.mtl": "newmtl wood\nnorm b.dds", "c.mtl": "newmtl wood\nmap_Ks a.png", "b.dds": "DDS |",
	}
	for name, c := range map[string]struct {
		read                       formattest.Reader
		file, code, severity, says string
	}{
		"an image":              {gltf.Read, triangle(uvs, wood(plain, "a.png")), image, loss, missing},
		"an image, no UVs":      {gltf.Read, triangle("", wood(plain, "a.png")), image, warning, missing},
		"an image, other UVs":   {gltf.Read, triangle(`,"TEXCOORD_1":1`, wood(plain, "a.png")), image, warning, missing},
		"an unreadable image":   {gltf.Read, triangle(uvs, wood(plain, "b.dds")), image, loss, "DDS"},
		"an AVIF alone":         {gltf.Read, triangle(uvs, wood(`{"extensions":{"EXT_texture_avif":{}}}`, "a")), image, loss, "avif"},
		"an empty texture":      {gltf.Read, triangle(uvs, wood(`{}`, "a.png")), image, warning, "no image"},
		"a legacy attribute":    {gltf.Read, triangle(`,"BATCHID":4`, ""), "ATTRIBUTE_RENAMED", warning, `"_BATCHID"`},
		"a name that is taken":  {gltf.Read, triangle(`,"ID":4,"_ID":4`, ""), "ATTRIBUTE_DROPPED", loss, `"ID"`},
		"a small matrix":        {gltf.Read, triangle(`,"_TURN":2`, ""), "ATTRIBUTE_DROPPED", loss, `"_TURN"`},
		"a mesh's extras":       {gltf.Read, triangle("", pointing("/meshes/0/extras/heat")), "CHANNEL_DROPPED", loss, "heat"},
		"an immutable property": {gltf.Read, triangle("", pointing("/materials/0/doubleSided")), "CHANNEL_DROPPED", warning, "idle"},
		"an OBJ's map":          {obj.Read, wavefront("a.mtl", "", "/1"), image, loss, missing},
		"an OBJ's map, no UVs":  {obj.Read, wavefront("a.mtl", "", ""), image, warning, missing},
		"an unreadable map":     {obj.Read, wavefront("b.mtl", "", "/1"), image, loss, "DDS"},
		"a map of no use":       {obj.Read, wavefront("c.mtl", "", "/1"), "UNUSED_DATA", warning, "map_Ks"},
		"a library":             {obj.Read, wavefront("gone.mtl", "", "/1"), library, loss, "gone.mtl"},
		"a library, no UVs":     {obj.Read, wavefront("gone.mtl", "", ""), library, warning, "gone.mtl"},
		"a library, colours":    {obj.Read, wavefront("gone.mtl", " 1 0 0", "/1"), library, warning, "gone.mtl"},
		"a PLY's image":         {ply.Read, scan("property float s\nproperty float t\n", " 0 0"), image, loss, "a.png"},
		"a PLY's image, no UVs": {ply.Read, scan("", ""), image, warning, "a.png"},
	} {
		findings := c.read.Must(t, c.file, files).Findings
		found := slices.ContainsFunc(findings, func(f *voxkilnv1.Finding) bool {
			return f.Code == c.code && f.Severity == c.severity && strings.Contains(f.Message, c.says)
		})
		lost := slices.ContainsFunc(findings, func(f *voxkilnv1.Finding) bool { return f.Severity == loss })
		if !found || lost != (c.severity == loss) {
			t.Errorf("%s gives %v, want the %s %s", name, findings, c.severity, c.code)
		}
	}
}
