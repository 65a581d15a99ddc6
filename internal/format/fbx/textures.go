package fbx

import (
	"cmp"
	"crypto/sha256"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/scene"
)

// pathFields are the records that may name an image's file, in order of preference.
var pathFields = []string{"RelativeFilename", "FileName", "Filename"}

func isTexture(o *object) bool { return o.Name == "Texture" || o.Name == "LayeredTexture" }

// fileNames returns the paths that a texture or a video gives for its image, the likeliest first.
func fileNames(o *object) (names []string) {
	for _, field := range pathFields {
		if name := o.Child(field).String(0); name != "" && name != "." {
			names = append(names, strings.ReplaceAll(name, `\`, "/"))
		}
	}
	if len(names) > 0 {
		return names
	}
	for p := range o.Child("Properties70").All("P") { // The bitmap nodes of Arnold, V-Ray and Corona have it as a parameter.
		field := lastName(strings.ToLower(p.String(0)))
		if name := p.String(valueAt); name != "" && (field == "filename" || field == "hdrimapname") {
			names = append(names, strings.ReplaceAll(name, `\`, "/"))
		}
	}
	return names
}

// texture reads a texture's image and placing. It reports an image that cannot be had, and then gives none.
func (r *reader) texture(o *object, use materialUse) (m format.Map, err error) {
	o, err = r.fileTexture(o, use.name)
	if o == nil {
		return m, err
	}
	var lack *format.Lack
	m.Image, lack, err = r.image(o)
	if lack != nil {
		lack.Report(r.findings, use.name, use.mapped)
	}
	m.File = append(fileNames(o), o.name)[0]
	m.UVSet = max(slices.Index(strings.Split(use.sets, "\x00"), o.text("UVSet")), 0)
	m.Transform = r.placing(o)
	if o.number("WrapModeU", 0) != 0 {
		m.Sampler.WrapU = scene.WrapClamp
	}
	if o.number("WrapModeV", 0) != 0 {
		m.Sampler.WrapV = scene.WrapClamp
	}
	return m, err
}

// placing returns a texture's. Blender writes the inverse of a Mapping node's scale and angle, in radians, as is right only for
// the type that its importers make. An artist's node has the other type, and textures are repeated far more often than enlarged.
func (r *reader) placing(texture *object) *scene.UVTransform {
	offset, angle, scale := texture.vector("Translation", 0), texture.vector("Rotation", 0)[2], texture.vector("Scaling", 1)
	switch {
	case r.writer != blender:
		angle *= radian
	case math.Abs(scale[0]*scale[1]) <= 1:
		angle, scale = -angle, scale.inverse()
	}
	return uvTransform(offset, angle, scale)
}

// fileTexture looks through layers, and through nodes such as 3ds Max's Normal Bump, for a texture that has an image.
func (r *reader) fileTexture(o *object, material string) (*object, error) {
	const deepest = 8
	for range deepest {
		if err := r.chargeVisit(o); err != nil {
			return nil, err
		}
		inputs := slices.DeleteFunc(slices.Clone(o.sources), func(l link) bool { return !isTexture(l.object) })
		if len(inputs) == 0 && (len(fileNames(o)) > 0 || first(o.sources, "Video", "") != nil) {
			return o, nil
		}
		if len(inputs) == 0 {
			break
		}
		if len(inputs) > 1 {
			r.findings.Add(fault.DataLeftOut, "material %.100q mixes several textures in one map, and only the first was kept", material)
		}
		o = inputs[0].object
	}
	r.findings.Add(fault.DataLeftOut, "the texture %.100q of material %.100q has no image, and was left out; bake it to one",
		o.name, material)
	return nil, nil
}

// uvTransform restates one whose V runs upward. It returns nil for one that changes nothing.
func uvTransform(offset vector, angle float64, scale vector) *scene.UVTransform {
	if offset[0] == 0 && offset[1] == 0 && angle == 0 && scale[0] == 1 && scale[1] == 1 {
		return nil
	}
	sin, cos := math.Sincos(angle)
	return &scene.UVTransform{
		Offset:   [2]float32{float32(offset[0] - sin*scale[1]), float32(1 - offset[1] - cos*scale[1])},
		Rotation: float32(angle),
		Scale:    [2]float32{float32(scale[0]), float32(scale[1])},
	}
}

// image returns a texture's: the one that the file embeds, or else a side file.
func (r *reader) image(texture *object) (img *scene.Image, lack *format.Lack, err error) {
	names := fileNames(texture)
	video := first(texture.sources, "Video", "")
	if video != nil {
		names = append(names, fileNames(video)...)
	}
	// Blender names the folder for each packed image that has no path, takes them all for one, and embeds only the first.
	if video != nil && !hasContent(video) && len(names) > 0 && strings.HasSuffix(names[0], ".fbm") {
		return nil, &format.Lack{File: video.name, Problem: "has no file name, so it was not embedded; save it, and export again"}, nil
	}
	if holder := r.embedding(video, names); holder != nil {
		img, err = r.embeddedImage(holder)
		lack = format.LackOf(append(names, holder.name)[0], err)
		if lack == nil {
			return img, nil, err
		}
	}
	for _, name := range r.sidePaths(names) {
		img, missing, err := r.Texture(name)
		if missing == nil {
			if err == nil && !slices.Contains(names, name) {
				r.findings.Add(fault.SideFileFound, "%.300q cannot be had, so %.300q was used", names[0], name)
			}
			return img, nil, err
		}
		lack = cmp.Or(lack, missing)
	}
	return nil, lack, nil
}

// sidePaths returns where else an image may be: in the model's .fbm folder, or saved under another ending.
func (r *reader) sidePaths(names []string) []string {
	if len(names) == 0 {
		return nil
	}
	stem := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
	paths := append(slices.Clone(names), stem(path.Base(r.Name))+".fbm/"+path.Base(names[0]))
	for _, ending := range []string{".png", ".tga", ".jpg"} {
		paths = append(paths, stem(names[0])+ending)
	}
	return paths
}

func hasContent(video *object) bool { return len(video.Child("Content").Value(0).Bytes) > 0 }

// embedding returns the video that holds an image's bytes, or nil. Of several with one file, only the first does.
func (r *reader) embedding(video *object, names []string) *object {
	if video != nil && hasContent(video) {
		return video
	}
	if r.embedded == nil {
		r.embedded = map[string]*object{}
		for _, o := range r.objects {
			if o.Name == "Video" && hasContent(o) {
				for _, name := range fileNames(o) {
					r.embedded[name] = o
				}
			}
		}
	}
	for _, name := range names {
		if r.embedded[name] != nil {
			return r.embedded[name]
		}
	}
	return nil
}

func (r *reader) embeddedImage(video *object) (*scene.Image, error) {
	if r.images[video] != nil {
		return r.images[video], nil
	}
	data, err := video.Child("Content").Blob()
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(data)
	if r.contents[sum] == nil { // Some exporters embed a file again for each use.
		r.contents[sum], err = r.Image(format.InMemory(data))
	}
	r.images[video] = r.contents[sum]
	return r.images[video], err
}
