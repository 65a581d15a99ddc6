package jpeg

import "math"

// These are the portable forms of the inner loops. Each has a twin in assembly
// that gives the same bits, which is why they forbid fused products.

// A plane holds 8 x 8 samples or DCT coefficients, row by row.
type plane [64]float32

// cosines holds each frequency's weights for the first half of a column, in every lane of a vector.
var cosines = func() (table [8][4][8]float32) {
	for i := range 8 * 4 * 8 {
		f := i / 32
		at := i / 8 % 4
		table[f][at][i%8] = float32(math.Cos(float64((2*at+1)*f)*math.Pi/16) / 2)
		if f == 0 {
			table[f][at][i%8] /= math.Sqrt2
		}
	}
	return table
}()

// The weights of JFIF's luma and colour differences.
const (
	lumaRed, lumaGreen, lumaBlue = 0.299, 0.587, 0.114
	blueSpan, redSpan            = 1.772, 1.402
	greenBlue, greenRed          = lumaBlue * blueSpan / lumaGreen, lumaRed * redSpan / lumaGreen
)

// toPlanesPortable turns 8 x 8 pixels to Y, Cb and Cr, each about 0.
func toPlanesPortable(pix []byte, stride int, to *[3]plane) {
	for i := range 64 {
		c := pix[i/8*stride+i%8*4:][:3]
		r, g, b := float32(c[0]), float32(c[1]), float32(c[2])
		luma := float32(lumaRed*r) + float32(lumaGreen*g) + float32(lumaBlue*b)
		to[0][i] = luma - 128
		to[1][i] = (b - luma) * (1 / blueSpan)
		to[2][i] = (r - luma) * (1 / redSpan)
	}
}

// toPixelsPortable undoes toPlanes. It first rounds the planes to bytes, as viewers do.
func toPixelsPortable(luma, blue, red *plane, pix []byte, stride int) {
	round := func(x float32) float32 { return float32(math.RoundToEven(float64(min(max(x, -128), 127)))) }
	for i := range 64 {
		y, b, r := round(luma[i]), round(blue[i]), round(red[i])
		c := pix[i/8*stride+i%8*4:][:4]
		c[0] = uint8(round(y+float32(redSpan*r)) + 128)
		c[1] = uint8(round(y-float32(greenBlue*b)-float32(greenRed*r)) + 128)
		c[2] = uint8(round(y+float32(blueSpan*b)) + 128)
		c[3] = 255
	}
}

func sum4(a, w, b, x, c, y, d, z float32) float32 {
	return float32(a*w) + float32(b*x) + float32(c*y) + float32(d*z)
}

// fdctPortable writes each column's forward DCT as a row.
func fdctPortable(from, to *plane) {
	for x := range 8 {
		var halves [2][4]float32
		for k := range 4 {
			a, b := from[8*k+x], from[56-8*k+x]
			halves[0][k], halves[1][k] = a+b, a-b
		}
		for f := range 8 {
			c := &cosines[f]
			h := &halves[f%2]
			to[8*x+f] = sum4(c[0][0], h[0], c[1][0], h[1], c[2][0], h[2], c[3][0], h[3])
		}
	}
}

// idctPortable writes each column's inverse DCT as a row.
func idctPortable(from, to *plane) {
	c := &cosines
	for x := range 8 {
		for k := range 4 {
			even := sum4(c[0][k][0], from[x], c[2][k][0], from[16+x], c[4][k][0], from[32+x], c[6][k][0], from[48+x])
			odd := sum4(c[1][k][0], from[8+x], c[3][k][0], from[24+x], c[5][k][0], from[40+x], c[7][k][0], from[56+x])
			to[8*x+k], to[8*x+7-k] = even+odd, even-odd
		}
	}
}

// toBlockPortable keeps coefficients in eighths.
func toBlockPortable(from *plane, to *block) {
	for i, x := range from {
		to[i] = int16(8 * x)
	}
}

// overPortable returns a bit for each coefficient whose size is over its limit.
func overPortable(b, limits *block) (mask uint64) {
	for i, x := range b {
		mask |= uint64(uint16(limits[i]-max(x, -x))>>15) << i
	}
	return mask
}
