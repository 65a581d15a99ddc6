package pipeline

import (
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/spelling"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	shapeSphere, shapeBox, shapeCylinder = "sphere", "box", "cylinder"
	shapeParallelepiped, shapeModel      = "parallelepiped", "model"
	mostVariants, mostOperations         = 1000, 256
)

// shapeSettings lists what each shape needs, and after a slash what else it takes.
var shapeSettings = map[string]string{
	shapeSphere: "at radius /", shapeBox: "at size /", shapeCylinder: "from to radius /",
	shapeParallelepiped: "at axes /", shapeModel: "model / at scale",
}

func parseColour(text string) (color.NRGBA, bool) {
	digits := strings.TrimPrefix(text, "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	n, err := strconv.ParseUint(digits, 16, 24)
	return color.NRGBA{R: uint8(n >> 16), G: uint8(n >> 8), B: uint8(n), A: 255}, err == nil && len(digits) == 6
}

// checkNumbers accepts a list that is absent, or of one of the lengths.
func checkNumbers(name string, numbers []float64, lengths ...int) error {
	const farthest = 1e6
	switch {
	case len(numbers) > 0 && !slices.Contains(lengths, len(numbers)):
		return recipeErrorf("%s has %d numbers: give %d", name, len(numbers), lengths[len(lengths)-1])
	case slices.ContainsFunc(numbers, func(x float64) bool { return !(math.Abs(x) <= farthest) }):
		return recipeErrorf("%s is %v: give numbers within a million of 0", name, numbers)
	case (name == "scale" || name == "size") && slices.ContainsFunc(numbers, func(x float64) bool { return math.Abs(x) < 1/farthest }):
		return recipeErrorf("%s is %v, which flattens it: give numbers other than 0", name, numbers)
	}
	return nil
}

// checkRules checks what a recipe says of parts and variants, as far as can be done without the source.
func checkRules(r *voxkilnv1.Recipe) error {
	if err := checkNumbers("scale", r.Scale, 1, 3); err != nil {
		return err
	}
	if err := checkAxes(r); err != nil {
		return err
	}
	if height := r.GetHeight(); r.Height != nil && !(height >= 1e-6 && height <= 1e6) {
		return recipeErrorf("height is %v: give metres, from a millionth to a million", height)
	}
	seen := map[string]bool{}
	for _, p := range r.Parts {
		if p.Name == "" || seen[p.Name] {
			return recipeErrorf("each entry of parts needs a name of its own, and %q is not one", p.Name)
		}
		seen[p.Name] = true
		for _, err := range []error{checkNumbers("scale", p.Scale, 1, 3), checkNumbers("pivot", p.Pivot, 3)} {
			if err != nil {
				return recipeErrorf("part %q: %v", p.Name, err)
			}
		}
	}
	if clear(seen); len(r.Variants) > mostVariants {
		return recipeErrorf("there are %d variants: give at most %d", len(r.Variants), mostVariants)
	}
	for _, v := range r.Variants {
		switch {
		case voxkilnv1.CheckAssetID(v.Name) != nil || seen[v.Name]:
			return recipeErrorf("each variant needs a name of its own, of up to 200 bytes, and %.220q is not one", v.Name)
		case len(v.Operations) == 0 || len(v.Operations) > mostOperations:
			return recipeErrorf("variant %q has %d operations: give from 1 to %d", v.Name, len(v.Operations), mostOperations)
		}
		seen[v.Name] = true
		for i, op := range v.Operations {
			if err := checkOperation(op); err != nil {
				return recipeErrorf("variant %q, operation %d: %v", v.Name, i+1, err)
			}
		}
	}
	return nil
}

func checkOperation(op *voxkilnv1.Operation) error {
	_, coloured := parseColour(op.GetColour())
	_, known := actions[op.Action]
	needs, takes, found := strings.Cut(shapeSettings[op.Shape], "/")
	switch {
	case !known:
		return recipeErrorf("action is %q: %s", op.Action, spelling.Suggest(op.Action, slices.Sorted(maps.Keys(actions))))
	case !found:
		return recipeErrorf("shape is %q: %s", op.Shape, spelling.Suggest(op.Shape, slices.Sorted(maps.Keys(shapeSettings))))
	case len(op.Parts) == 0:
		return recipeErrorf("it names no parts: give those that it changes")
	case !coloured && (op.Colour != nil || op.Action != "remove" && op.Shape != shapeModel):
		return recipeErrorf(`colour is %q: give one such as "#c0392b", in quotes`, op.GetColour())
	case op.Radius != nil && !(*op.Radius > 0 && *op.Radius <= 1e6):
		return recipeErrorf("radius is %v: give metres above 0", *op.Radius)
	}
	message := op.ProtoReflect()
	for _, name := range []string{"at", "radius", "size", "from", "to", "axes", "model", "scale"} {
		field, _ := fieldNamed(message.Descriptor().Fields(), name)
		switch has := message.Has(field); {
		case !has && slices.Contains(strings.Fields(needs), name):
			return recipeErrorf("a %s needs %s", op.Shape, name)
		case has && !slices.Contains(strings.Fields(needs+takes), name):
			return recipeErrorf("a %s takes no %s: give it %s", op.Shape, name, strings.Join(strings.Fields(needs), ", "))
		}
	}
	for _, err := range []error{
		checkNumbers("at", op.At, 3), checkNumbers("from", op.From, 3), checkNumbers("to", op.To, 3),
		checkNumbers("size", op.Size, 1, 3), checkNumbers("scale", op.Scale, 1, 3), checkNumbers("axes", op.Axes, 9),
	} {
		if err != nil {
			return err
		}
	}
	if len(op.Axes) > 0 {
		if e := edgesOf(op); math.Abs(float64(e[0].Unit().Cross(e[1].Unit()).Dot(e[2].Unit()))) < 1e-5 {
			return recipeErrorf("the axes lie in one plane: give three edges that span a solid")
		}
	}
	return nil
}
