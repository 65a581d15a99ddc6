package recipe

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/voxkiln/voxkiln/internal/base/spelling"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func checkSettings(r *voxkilnv1.Recipe) error {
	if err := checkFields(r.ProtoReflect()); err != nil {
		return err
	}
	switch {
	case r.Faces != nil && (r.TargetFaces != nil || r.MaxFaces != nil):
		return Errorf("faces sets both target-faces and max-faces: give it, or them")
	case r.GetKeepHidden() && r.GetRemoveHidden():
		return Errorf("keep-hidden and remove-hidden exclude each other: give one")
	case r.GetAutoLods() && len(r.Lods) > 0:
		return Errorf("lods and auto-lods both choose the levels of detail: give one")
	case r.LodLayout != nil && !containsFold(Choices("lod-layout"), *r.LodLayout):
		return Errorf("lod-layout is %q: %s", *r.LodLayout, spelling.Suggest(*r.LodLayout, Choices("lod-layout")))
	case r.Resolution != nil && r.Vpm != nil:
		return Errorf("resolution and vpm both set the voxel size: give one")
	}
	for _, setting := range []struct {
		name string
		word *string
	}{
		{"textures", r.Textures}, {"fill", r.Fill}, {"compress", r.Compress}, {"image-format", r.ImageFormat}, {"engine", r.Engine},
		{"collision", r.Collision}, {"unit", r.Unit}, {"effort", r.Effort},
	} {
		if words := Choices(setting.name); setting.word != nil && !containsFold(words, *setting.word) {
			return Errorf("%s is %q: %s", setting.name, *setting.word, spelling.Suggest(*setting.word, words))
		}
	}
	for _, output := range r.Outputs {
		if kinds := Choices("outputs"); !containsFold(kinds, output) {
			return Errorf("there is no output %q: %s", output, spelling.Suggest(output, kinds))
		}
	}
	return cmp.Or(
		checkPlacing(r),
		checkParts(r.Parts),
		checkVariants(r.Variants),
		checkRules(r.Rules),
		checkBlockColours(r.BlockColours),
		checkClips(r.Clips),
		checkCollision(r),
		checkCodes(r),
	)
}

func checkFields(message protoreflect.Message) error {
	if len(message.GetUnknown()) > 0 {
		return Errorf("the recipe has settings from a later release: upgrade voxkiln, or leave them out")
	}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		if err := checkPositive(message, fields.Get(i)); err != nil {
			return err
		}
	}
	return nil
}

func checkPlacing(r *voxkilnv1.Recipe) error {
	if err := cmp.Or(checkNumbers("scale", r.Scale, 1, 3), checkAxes(r)); err != nil {
		return err
	}
	if height := r.GetHeight(); r.Height != nil && !(height >= 1e-6 && height <= 1e6) {
		return Errorf("height is %v: give metres, from a millionth to a million", height)
	}
	if rate := r.GetFrameRate(); r.FrameRate != nil && !(rate >= 0.001 && rate <= 1000) {
		return Errorf("frame-rate is %v: give frames a second, from a thousandth to a thousand", rate)
	}
	return nil
}

// checkPositive guards every numeric setting, so that a new one cannot come to
// mean "unlimited" at zero.
func checkPositive(message protoreflect.Message, field protoreflect.FieldDescriptor) error {
	if !message.Has(field) || isVector(field) {
		return nil
	}
	values := []protoreflect.Value{message.Get(field)}
	if field.IsList() {
		list := values[0].List()
		values = values[:0]
		for i := range list.Len() {
			values = append(values, list.Get(i))
		}
	}
	for _, value := range values {
		n := 1.0
		switch v := value.Interface().(type) {
		case uint32:
			n = float64(v)
		case float64:
			n = v
		}
		if n <= 0 || math.IsNaN(n) || math.IsInf(n, 0) {
			return notPositive(flagName(field), n)
		}
	}
	return nil
}

func containsFold(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
}
