package obj

import (
	"image"
	"image/color"
	"math"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/scene"
)

// A textureMap is a statement that names an image. Its Image is nil if there is none to use.
type textureMap struct {
	scene.TextureUse
	file, channel string
}

// optionWords is the most words that follow each option. Those after the first are numbers.
var optionWords = map[string]int{
	"-s": 3, "-o": 3, "-t": 3, "-mm": 2, "-bm": 1, "-boost": 1, "-texres": 1,
	"-clamp": 1, "-blendu": 1, "-blendv": 1, "-cc": 1, "-imfchan": 1, "-type": 1, "-colorspace": 1,
}

// parseMap reads a map's options, and then its file's name, which may have spaces.
func parseMap(rest string) (m textureMap) {
	scale := [2]float32{1, 1}
	offset := [2]float32{}
	for option, after := split(rest); optionWords[option] > 0; option, after = split(rest) {
		rest = after
		for k := range optionWords[option] {
			word, after := split(rest)
			x, err := format.Number(word)
			usable := err == nil && math.Abs(x) < 1e9
			if after == "" || !usable && k > 0 {
				break
			}
			rest = after
			switch {
			case option == "-s" && k < 2 && usable:
				scale[k] = float32(x)
			case option == "-o" && k < 2 && usable:
				offset[k] = float32(x)
			case option == "-bm" && usable && x != 1:
				m.Scale = new(float32(x))
			case option == "-clamp" && word == "on":
				m.Sampler.WrapU, m.Sampler.WrapV = scene.WrapClamp, scene.WrapClamp
			case option == "-imfchan":
				m.channel = word
			}
		}
	}
	if scale != [2]float32{1, 1} || offset != [2]float32{} { // V runs the other way here.
		m.Transform = &scene.UVTransform{Scale: scale, Offset: [2]float32{offset[0], 1 - scale[1] - offset[1]}}
	}
	if rest != "." {
		m.file = strings.Trim(rest, `"`)
	}
	return m
}

// loadMaps leaves out, and notes, a map whose file cannot be had.
func (r *reader) loadMaps(material *scene.Material, d definition) (map[string]textureMap, error) {
	maps := map[string]textureMap{}
	for _, keyword := range []string{"map_Kd", "map_d", "map_Ke", "map_Pr", "map_Pm", "norm", "bump"} {
		m := parseMap(d[keyword])
		if m.file == "" || keyword == "bump" && maps["norm"].Image != nil {
			continue
		}
		if _, err := r.Open(m.file); err != nil && !format.IsMissing(err) {
			return nil, err
		}
		img, lack, err := r.Texture(m.file)
		if err != nil {
			return nil, err
		}
		if lack != nil {
			r.lacks[material] = append(r.lacks[material], lack)
		}
		m.Image = img
		maps[keyword] = m
	}
	for _, keyword := range []string{"map_Ka", "map_Ks", "map_Ns", "map_Ps", "map_Tr", "disp", "refl", "decal"} {
		if file := parseMap(d[keyword]).file; file != "" && file != maps["map_Kd"].file {
			r.findings.Add(fault.DataLeftOut, "the %s of material %.100q was left out", keyword, material.Name)
		}
	}
	return maps, nil
}

func (r *reader) addMaps(m *scene.Material, d definition) error {
	maps, err := r.loadMaps(m, d)
	if err != nil {
		return err
	}
	add := func(slot scene.Slot, from textureMap) {
		from.Slot = slot
		if slot != scene.SlotNormal {
			from.Scale = nil
		}
		if from.Image != nil {
			m.Textures = append(m.Textures, from.TextureUse)
		}
	}
	colour, alpha, normal := maps["map_Kd"], maps["map_d"], maps["norm"]
	if colour.Image != nil {
		m.BaseColor = [4]float32{1, 1, 1, m.BaseColor[3]} // Exporters leave a grey there that they do not mean as a tint.
	}
	if alpha.Image != nil {
		m.AlphaMode = scene.AlphaBlend
	}
	if alpha.Image != nil && alpha.Image != colour.Image {
		colour, err = r.merge(scene.SlotBaseColor, colour, alpha)
		if err != nil {
			return err
		}
	}
	add(scene.SlotBaseColor, colour)
	add(scene.SlotEmissive, maps["map_Ke"])
	if maps["map_Ke"].Image != nil {
		m.Emissive = [3]float32{1, 1, 1}
	}
	if rough, metal := maps["map_Pr"], maps["map_Pm"]; rough.Image != nil || metal.Image != nil {
		finish, err := r.merge(scene.SlotMetallicRoughness, rough, metal)
		if err != nil {
			return err
		}
		add(scene.SlotMetallicRoughness, finish)
		if rough.Image != nil {
			m.Roughness = 1
		}
		if metal.Image != nil {
			m.Metallic = 1
		}
	}
	if bump := maps["bump"]; bump.Image != nil {
		if is, err := r.holdsNormals(bump.Image); err != nil {
			return fault.Within(err, "the texture %.300q", bump.file)
		} else if is {
			normal = bump
		} else {
			r.findings.Add(fault.DataLeftOut, "the bump map of material %.100q holds heights, and was left out; export a normal map",
				m.Name)
		}
	}
	add(scene.SlotNormal, normal)
	return nil
}

// holdsNormals tells a normal map, which exporters name as a bump map, by its being blue on the whole.
func (r *reader) holdsNormals(img *scene.Image) (bool, error) {
	if is, known := r.normalMaps[img]; known {
		return is, nil
	}
	pixels, err := r.Pixels(img)
	if err != nil {
		return false, err
	}
	const side = 32
	var red, green, blue int
	for i := range side * side {
		c := texel(pixels, i%side, i/side, image.Pt(side, side))
		red, green, blue = red+int(c.R), green+int(c.G), blue+int(c.B)
	}
	r.normalMaps[img] = 3*blue > 4*max(red, green)
	return r.normalMaps[img], nil
}

// texel returns the pixel under (x, y) of an image of another size. No image is white.
func texel(pixels *image.NRGBA, x, y int, size image.Point) color.NRGBA {
	if pixels == nil {
		return color.NRGBA{R: 255, G: 255, B: 255, A: 255}
	}
	own := pixels.Bounds()
	at := own.Min.Add(image.Pt((2*x+1)*own.Dx()/(2*size.X), (2*y+1)*own.Dy()/(2*size.Y)))
	return pixels.NRGBAAt(at.X, at.Y)
}

// level returns the channel that -imfchan names, or else the brightness.
func level(c color.NRGBA, channel string) uint8 {
	switch channel {
	case "r":
		return c.R
	case "g":
		return c.G
	case "b":
		return c.B
	case "m":
		return c.A
	}
	return uint8((int(c.R) + int(c.G) + int(c.B)) / 3)
}

type merger struct {
	slot     scene.Slot
	images   [2]*scene.Image
	channels [2]string
}

// merge packs two maps into the one image that glTF has for them: colour with
// alpha, or roughness with metalness. One may be absent. The first places both.
func (r *reader) merge(slot scene.Slot, first, second textureMap) (out textureMap, err error) {
	key := merger{slot, [2]*scene.Image{first.Image, second.Image}, [2]string{first.channel, second.channel}}
	out = first
	if first.Image == nil {
		out = second
	}
	out.Image = r.merged[key]
	if out.Image != nil {
		return out, nil
	}
	var pixels [2]*image.NRGBA
	var size image.Point
	for i, m := range [2]textureMap{first, second} {
		if m.Image == nil {
			continue
		}
		pixels[i], err = r.Pixels(m.Image)
		if err != nil {
			return out, fault.Within(err, "the texture %.300q", m.file)
		}
		size = image.Pt(max(size.X, m.Image.Width), max(size.Y, m.Image.Height))
	}
	if slot == scene.SlotBaseColor && second.channel == "" && pixels[1] != nil && !pixels[1].Opaque() {
		second.channel = "m"
	}
	out.Image, err = r.Paint(size.X, size.Y, func(into *image.NRGBA) {
		for i := range size.X * size.Y {
			x, y := i%size.X, i/size.X
			c := texel(pixels[0], x, y, size)
			other := level(texel(pixels[1], x, y, size), second.channel)
			if slot == scene.SlotBaseColor {
				c.A = other
			} else {
				c = color.NRGBA{R: 255, G: level(c, first.channel), B: other, A: 255}
			}
			into.SetNRGBA(x, y, c)
		}
	})
	r.merged[key] = out.Image
	if err == nil {
		err = r.ctx.Err()
	}
	return out, err
}
