package shade

import (
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/srgb"
	"github.com/voxkiln/voxkiln/internal/scene"
)

// Content says what an image's numbers mean, which decides how they average.
type Content int

// The kinds of content.
const (
	// Data is linear numbers, such as roughness or normals.
	Data Content = iota
	// Opaque is sRGB colour whose alpha hides nothing.
	Opaque
	// Translucent is sRGB colour that counts as much as its alpha.
	Translucent
)

// ContentOf returns Opaque for a slot that holds colour, and otherwise Data.
func ContentOf(slot scene.Slot) Content {
	for _, ending := range []string{"ColorTexture", "emissiveTexture", "diffuseTexture", "specularGlossinessTexture"} {
		if strings.HasSuffix(string(slot), ending) {
			return Opaque
		}
	}
	return Data
}

// levels holds the number that each byte stands for, by Content.
var levels = func() (all [3][256]float32) {
	for i := range 256 {
		all[Data][i], all[Opaque][i], all[Translucent][i] = float32(i)/255, srgb.Decode(uint8(i)), srgb.Decode(uint8(i))
	}
	return all
}()

// Encode returns the byte that stands for a number from 0 to 1.
func (c Content) Encode(x float32) uint8 {
	if c == Data {
		return uint8(min(max(x, 0), 1)*255 + 0.5)
	}
	return srgb.Encode(x)
}
