// Package recipe says what to make of a source: settings, the profiles that fill
// them in, and the limits on what is read. It holds no geometry.
package recipe

import (
	"fmt"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// PipelineVersion is pipeline.Version, which the service needs without the pipeline.
const PipelineVersion = "6"

// Values of the setting "textures".
const (
	TexturesAuto = "auto"
	TexturesKeep = "keep"
	TexturesBake = "bake"
	TexturesNone = "none"
)

// Values of the setting "effort".
const (
	EffortFast   = "fast"
	EffortNormal = "normal"
	EffortHigh   = "high"
)

// Values of the setting "compress".
const (
	CompressNone    = "none"
	CompressMeshopt = "meshopt"
)

// Values of the setting "image-format".
const (
	ImagesCore = "core"
	ImagesKTX2 = "ktx2"
)

// Values of the setting "fill".
const (
	FillSolid   = "solid"
	FillSurface = "surface"
)

// Choices returns the words that a setting takes, by its flag's name, or nil if it takes others too.
func Choices(setting string) []string {
	switch setting {
	case "textures":
		return []string{TexturesAuto, TexturesKeep, TexturesBake, TexturesNone}
	case "effort":
		return []string{EffortFast, EffortNormal, EffortHigh}
	case "compress":
		return []string{CompressNone, CompressMeshopt}
	case "image-format":
		return []string{ImagesCore, ImagesKTX2}
	case "engine":
		return engineNames(func(Engine) bool { return true })
	case "lod-layout":
		return []string{LayoutFiles, LayoutChain}
	case "fill":
		return []string{FillSolid, FillSurface}
	case "collision":
		return []string{CollisionHulls, CollisionHull, CollisionBox, CollisionMesh}
	case "outputs":
		return outputKinds(func(Output) bool { return true })
	case "allow":
		return findingCodes(voxkilnv1.SeverityError)
	case "fail-on":
		return append(findingCodes(voxkilnv1.SeverityInfo, voxkilnv1.SeverityWarning, voxkilnv1.SeverityError), voxkilnv1.SeverityWarning)
	case "unit":
		return unitNames()
	case "up", "forward":
		return []string{"x", "y", "z", "-x", "-y", "-z"}
	}
	return nil
}

// An Error reports a wrong setting: the caller's mistake, not the asset's.
type Error struct{ Message string }

func (e *Error) Error() string { return e.Message }

// Errorf returns an *Error with a formatted message.
func Errorf(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...)}
}

// Vector returns a setting of one number or three as three.
func Vector(numbers []float64, absent float64) [3]float64 {
	switch len(numbers) {
	case 0:
		return [3]float64{absent, absent, absent}
	case 1:
		return [3]float64{numbers[0], numbers[0], numbers[0]}
	}
	return [3]float64(numbers)
}
