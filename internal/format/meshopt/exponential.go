package meshopt

import (
	"math"
	"math/bits"
	"slices"
)

// The exponential filter holds a signed mantissa of 24 bits, and an exponent of at most this size.
const mantissaBits, widestExponent = 23, 100

// Scalings returns elements of width floats in the forms of the exponential filter that hold them
// exactly, if there are any. In one, all share the finest exponent. In the other, most share the usual one.
func Scalings(values []float32, width int) (forms [][]byte) {
	var exponents []int
	for element := range slices.Chunk(values, width) {
		finest := widestExponent
		for _, x := range element {
			finest = min(finest, lastBit(x))
		}
		if finest < widestExponent {
			exponents = append(exponents, finest)
		}
	}
	if len(exponents) == 0 {
		return nil
	}
	slices.Sort(exponents)
	for _, shared := range slices.Compact([]int{exponents[0], exponents[len(exponents)/2]}) {
		data, exact := scaled(values, shared)
		if !exact {
			return nil
		}
		forms = append(forms, data)
	}
	return forms
}

// lastBit returns the exponent of the largest power of two of which x is a whole multiple.
func lastBit(x float32) int {
	if x == 0 {
		return widestExponent
	}
	fraction, exponent := math.Frexp(float64(x))
	return exponent - 24 + bits.TrailingZeros32(uint32(math.Abs(fraction)*(1<<24)))
}

// scaled gives each number the exponent that is nearest to a shared one, and can hold it.
func scaled(values []float32, shared int) (data []byte, exact bool) {
	data = make([]byte, 0, 4*len(values))
	for _, x := range values {
		exponent := shared
		if x != 0 {
			_, firstBit := math.Frexp(float64(x))
			exponent = min(max(shared, firstBit-mantissaBits), lastBit(x))
		}
		mantissa := math.Ldexp(float64(x), -exponent)
		if !(math.Abs(mantissa) < 1<<mantissaBits) || exponent < -widestExponent || exponent > widestExponent {
			return nil, false
		}
		data, _ = AppendScaled(data, x, exponent)
	}
	return data, true
}
