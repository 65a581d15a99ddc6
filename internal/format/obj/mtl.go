package obj

import (
	"errors"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func (r *reader) material(name string) *scene.Material {
	if r.materials[name] == nil {
		r.materials[name] = format.Matte()
		r.materials[name].Name = name
	}
	return r.materials[name]
}

// libraries takes its text for one name, which may have spaces, and failing that for several.
func (r *reader) libraries(names string) error {
	file, err := r.Open(strings.Trim(names, `"`))
	if failure, refused := errors.AsType[*voxkilnv1.Failure](err); refused && failure.Reason != voxkilnv1.ReasonLimitExceeded {
		several := strings.Fields(names)
		if len(several) < 2 || !strings.EqualFold(path.Ext(several[0]), ".mtl") {
			r.findings.Warn("MATERIALS_MISSING", "%s, so the model has plain materials", failure.Message)
			return nil
		}
		for _, name := range several {
			if err := r.libraries(name); err != nil {
				return err
			}
		}
		return nil
	} else if err != nil {
		return err
	}
	l := &library{reader: r, current: format.Matte()}
	return fault.Within(format.EachLine(r.ctx, io.NewSectionReader(file, 0, file.Size()), l.line), "%q", names)
}

type library struct {
	*reader
	current *scene.Material
	// said holds the keywords that the current material has had.
	said []string
}

func (l *library) line(line string) error {
	keyword, rest := split(line)
	m := l.current
	if !slices.Contains(l.said, keyword) && len(l.said) < 64 {
		l.said = append(l.said, keyword)
	}
	switch keyword {
	case "newmtl":
		l.current, l.said = l.material(rest), l.said[:0]
	case "map_kd":
		m.BaseColor = [4]float32{1, 1, 1, m.BaseColor[3]} // Exporters leave a grey there that they do not mean as a tint.
		return l.texture(scene.SlotBaseColor, rest)
	case "map_ke":
		m.Emissive = [3]float32{1, 1, 1}
		return l.texture(scene.SlotEmissive, rest)
	case "norm", "map_bump", "bump":
		if lower := strings.ToLower(rest); keyword == "norm" || strings.Contains(lower, "nor") || strings.Contains(lower, "nrm") || strings.Contains(lower, "_n.") {
			return l.texture(scene.SlotNormal, rest)
		}
		l.findings.Warn("UNUSED_DATA", "the bump map of material %q was left out; name a normal map with norm", m.Name)
	case "map_d":
		m.AlphaMode = scene.AlphaBlend // It nearly always names the colour map again, for its alpha.
	case "map_ks", "map_ns", "map_pr", "map_pm", "disp", "refl":
		l.findings.Warn("UNUSED_DATA", "the %s of material %q was left out", keyword, m.Name)
	case "kd", "ke", "d", "tr", "ns", "pr", "pm":
		// Values in other forms, such as "Kd spectral", are too rare to refuse a model for.
		if numbers, _ := format.Numbers(nil, fields(rest), 1); len(numbers) > 0 {
			l.factor(keyword, numbers)
		}
	}
	return nil
}

func (l *library) factor(keyword string, numbers []float64) {
	m := l.current
	level := func(k int) float32 {
		if x := numbers[min(k, len(numbers)-1)]; x > 0 {
			return float32(min(x, 1))
		}
		return 0
	}
	switch {
	case keyword == "kd" && m.Texture(scene.SlotBaseColor) == nil:
		m.BaseColor = [4]float32{level(0), level(1), level(2), m.BaseColor[3]}
	case keyword == "ke" && m.Texture(scene.SlotEmissive) == nil:
		m.Emissive = [3]float32{level(0), level(1), level(2)}
	case keyword == "d":
		m.BaseColor[3] = level(0)
	case keyword == "tr" && level(0) < 1 && !slices.Contains(l.said, "d"): // Some tools write "Tr 1" for opaque.
		m.BaseColor[3] = 1 - level(0)
	case keyword == "ns" && numbers[0] >= 0 && !slices.Contains(l.said, "pr"):
		m.Roughness = float32(1 - math.Sqrt(min(numbers[0], 1000)/1000))
	case keyword == "pr":
		m.Roughness = level(0)
	case keyword == "pm":
		m.Metallic = level(0)
	}
	if m.AlphaMode = scene.AlphaOpaque; m.BaseColor[3] < 1 || slices.Contains(l.said, "map_d") {
		m.AlphaMode = scene.AlphaBlend
	}
}

// texture reads a map's options, and then its name.
func (l *library) texture(slot scene.Slot, rest string) error {
	use, scale, offset := scene.TextureUse{Slot: slot}, [2]float32{1, 1}, [2]float32{}
	for strings.HasPrefix(rest, "-") {
		var option string
		option, rest = split(rest)
		for k := 0; ; k++ {
			word, after := split(rest)
			x, err := format.Number(word)
			if after == "" || err != nil && k > 0 {
				break
			}
			switch rest = after; {
			case option == "-s" && k < 2 && math.Abs(x) < 1e9:
				scale[k] = float32(x)
			case option == "-o" && k < 2 && math.Abs(x) < 1e9:
				offset[k] = float32(x)
			case option == "-clamp" && word == "on":
				use.Sampler.WrapU, use.Sampler.WrapV = scene.WrapClamp, scene.WrapClamp
			}
		}
	}
	if rest == "" || rest == "." {
		return nil
	}
	if scale != [2]float32{1, 1} || offset != [2]float32{} { // V runs the other way here.
		use.Transform = &scene.UVTransform{Scale: scale, Offset: [2]float32{offset[0], 1 - scale[1] - offset[1]}}
	}
	if l.images[rest] == nil {
		data, err := l.Open(strings.Trim(rest, `"`))
		if err == nil {
			l.images[rest], err = l.Image(data)
		}
		if err != nil {
			return fault.Within(err, "the texture %q", rest)
		}
	}
	use.Image = l.images[rest]
	l.current.RemoveTexture(slot)
	l.current.Textures = append(l.current.Textures, use)
	return nil
}
