// Package srgb converts between 8-bit sRGB (IEC 61966-2-1) and linear light by
// table. Encode undoes Decode for every byte.
package srgb

import "math"

// buckets cuts the linear range finely enough that no bucket holds two steps.
const buckets = 4096

var (
	linear [256]float32
	// steps[c] is the least linear value that encodes to more than c.
	steps [256]float32
	// floors[i] is the encoding of i/buckets.
	floors [buckets]uint8
)

func init() {
	for c := range linear {
		linear[c] = float32(curve(float64(c) / 255))
		steps[c] = float32(curve((float64(c) + 0.5) / 255))
	}
	c := uint8(0)
	for i := range floors {
		for float32(i)/buckets >= steps[c] {
			c++
		}
		floors[i] = c
	}
}

func curve(encoded float64) float64 {
	if encoded <= 0.04045 {
		return encoded / 12.92
	}
	return math.Pow((encoded+0.055)/1.055, 2.4)
}

// Decode returns the linear light, from 0 to 1, of an sRGB byte.
func Decode(c uint8) float32 { return linear[c] }

// Encode returns the sRGB byte nearest to linear light x. Values out of range
// are clamped, and NaN gives 0.
func Encode(x float32) uint8 {
	if x >= 1 {
		return 255
	}
	if x > 0 {
		// Positive numbers sort as their bits do, and a branch here would be a guess.
		c := floors[uint32(x*buckets)%buckets]
		return c + 1 - uint8((math.Float32bits(x)-math.Float32bits(steps[c]))>>31)
	}
	return 0
}
