package meshopt

import (
	"math"
	"math/bits"
)

// The filters of appendix B, which turn decoded elements into what accessors read.
const (
	Octahedral  = "OCTAHEDRAL"
	Quaternion  = "QUATERNION"
	Exponential = "EXPONENTIAL"
	Color       = "COLOR"
)

// Unfilter applies a filter in place to elements of stride bytes.
func Unfilter(filter string, data []byte, stride int) error {
	switch {
	case filter == "" || filter == "NONE":
	case filter == Exponential && stride%4 == 0:
		for at := 0; at < len(data); at += 4 {
			v := int32(le.Uint32(data[at:]))
			le.PutUint32(data[at:], math.Float32bits(float32(math.Ldexp(float64(v<<8>>8), int(v>>24)))))
		}
	case filter == Octahedral && (stride == 4 || stride == 8):
		eachQuad(data, stride, unfoldOctahedron)
	case filter == Quaternion && stride == 8:
		eachQuad(data, stride, completeQuaternion)
	case filter == Color && (stride == 4 || stride == 8):
		eachQuad(data, stride, restoreColor)
	default:
		return ErrDamaged
	}
	return nil
}

// eachQuad replaces elements of four signed integers, whose largest value is full.
func eachQuad(data []byte, stride int, change func(in [4]float64, full float64) [4]float64) {
	for ; len(data) >= stride; data = data[stride:] {
		var in [4]float64
		for k := range in {
			in[k] = float64(int8(data[k]))
			if stride == 8 {
				in[k] = float64(int16(le.Uint16(data[2*k:])))
			}
		}
		for k, x := range change(in, float64(int(1)<<(2*stride-1)-1)) {
			if stride == 8 {
				le.PutUint16(data[2*k:], uint16(int32(math.Round(x))))
			} else {
				data[k] = byte(int32(math.Round(x)))
			}
		}
	}
}

func unfoldOctahedron(in [4]float64, full float64) [4]float64 {
	x, y := in[0], in[1]
	z := in[2] - math.Abs(x) - math.Abs(y)
	if z < 0 {
		x, y = x-math.Copysign(z, x), y-math.Copysign(z, y)
	}
	scale := full / max(math.Sqrt(x*x+y*y+z*z), 1e-9)
	return [4]float64{x * scale, y * scale, z * scale, in[3]}
}

func completeQuaternion(in [4]float64, full float64) (out [4]float64) {
	largest := int(in[3]) & 3
	rest := 1.0
	for k, x := range in[:3] {
		x /= math.Sqrt2 * float64(int(in[3])|3)
		out[(largest+1+k)%4] = x * full
		rest -= x * x
	}
	out[largest] = full * math.Sqrt(max(rest, 0))
	return out
}

// restoreColor turns luma, two signed chromas and alpha into unsigned RGBA.
func restoreColor(in [4]float64, full float64) [4]float64 {
	white := 2*uint(full) + 1
	luma := float64(uint(int(in[0])) & white)
	orange, green := in[1], in[2]
	alpha := uint(int(in[3])) & white
	// Alpha's highest bit marks the precision of all four, so it has one bit fewer itself.
	one := uint(1)<<bits.Len(alpha|1) - 1
	scale := float64(white) / float64(one)
	return [4]float64{
		(luma + orange - green) * scale,
		(luma + green) * scale,
		(luma - orange - green) * scale,
		float64(alpha<<1&one|alpha&1) * scale,
	}
}

// AppendDirection appends a unit vector and a sign in four bytes, for the octahedral filter.
func AppendDirection(data []byte, x, y, z, sign float32) []byte {
	const full = 127
	u, v := float64(x), float64(y)
	sum := math.Abs(float64(x)) + math.Abs(float64(y)) + math.Abs(float64(z))
	u, v = u/sum, v/sum
	if z < 0 {
		u, v = math.Copysign(1-math.Abs(v), u), math.Copysign(1-math.Abs(u), v)
	}
	return append(data, byte(int8(math.Round(full*u))), byte(int8(math.Round(full*v))), full, byte(int8(full*sign)))
}

// AppendScaled appends x as a whole multiple of 2^exponent, under 2^23 of them,
// for the exponential filter. It also returns what that decodes to.
func AppendScaled(data []byte, x float32, exponent int) ([]byte, float32) {
	steps := math.Round(math.Ldexp(float64(x), -exponent))
	return le.AppendUint32(data, uint32(exponent)<<24|uint32(int32(steps))&0xffffff), float32(math.Ldexp(steps, exponent))
}
