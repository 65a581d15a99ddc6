//go:build amd64 && !purego

package jpeg

import "golang.org/x/sys/cpu"

var (
	planeWeights = [...]float32{lumaRed, lumaGreen, lumaBlue, 128, 1 / blueSpan, 1 / redSpan}
	pixelWeights = [...]float32{-128, 127, redSpan, greenBlue, greenRed, blueSpan}
)

func toPlanes(pix []byte, stride int, to *[3]plane) {
	if cpu.X86.HasAVX2 {
		toPlanesAVX2(pix[:7*stride+32], stride, to, &planeWeights)
	} else {
		toPlanesPortable(pix, stride, to)
	}
}

func toPixels(luma, blue, red *plane, pix []byte, stride int) {
	if cpu.X86.HasAVX2 {
		toPixelsAVX2(luma, blue, red, pix[:7*stride+32], stride, &pixelWeights)
	} else {
		toPixelsPortable(luma, blue, red, pix, stride)
	}
}

func fdct(from, to *plane) {
	if cpu.X86.HasAVX2 {
		fdctAVX2(from, to)
	} else {
		fdctPortable(from, to)
	}
}

func idct(from, to *plane) {
	if cpu.X86.HasAVX2 {
		idctAVX2(from, to)
	} else {
		idctPortable(from, to)
	}
}

func toBlock(from *plane, to *block) {
	if cpu.X86.HasAVX2 {
		toBlockAVX2(from, to)
	} else {
		toBlockPortable(from, to)
	}
}

func over(b, limits *block) uint64 {
	if cpu.X86.HasAVX2 {
		return overAVX2(b, limits)
	}
	return overPortable(b, limits)
}

//go:noescape
func toPlanesAVX2(pix []byte, stride int, to *[3]plane, weights *[6]float32)

//go:noescape
func toPixelsAVX2(luma, blue, red *plane, pix []byte, stride int, weights *[6]float32)

//go:noescape
func fdctAVX2(from, to *plane)

//go:noescape
func idctAVX2(from, to *plane)

//go:noescape
func toBlockAVX2(from *plane, to *block)

//go:noescape
func overAVX2(b, limits *block) uint64
