//go:build !amd64 || purego

package jpeg

func toPlanes(pix []byte, stride int, to *[3]plane) { toPlanesPortable(pix, stride, to) }
func fdct(from, to *plane)                          { fdctPortable(from, to) }
func idct(from, to *plane)                          { idctPortable(from, to) }
func toBlock(from *plane, to *block)                { toBlockPortable(from, to) }
func over(b, limits *block) uint64                  { return overPortable(b, limits) }

func toPixels(luma, blue, red *plane, pix []byte, stride int) {
	toPixelsPortable(luma, blue, red, pix, stride)
}
