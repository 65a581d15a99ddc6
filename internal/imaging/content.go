package imaging

import "github.com/voxkiln/voxkiln/internal/base/srgb"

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

// levels holds the number that each byte stands for, by Content.
var levels = func() (all [3][256]float32) {
	for i := range 256 {
		all[Data][i] = float32(i) / 255
		all[Opaque][i] = srgb.Decode(uint8(i))
		all[Translucent][i] = srgb.Decode(uint8(i))
	}
	return all
}()

// Levels returns the number from 0 to 1 that each byte stands for. The caller must not change them.
func (c Content) Levels() *[256]float32 { return &levels[c] }

// Encode returns the byte that stands for a number from 0 to 1.
func (c Content) Encode(x float32) uint8 {
	if c == Data {
		return uint8(min(max(x, 0), 1)*255 + 0.5)
	}
	return srgb.Encode(x)
}
