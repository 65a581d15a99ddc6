//go:build !amd64 || purego

package jpeg

func toPlanes(pix []byte, stride int, to *[3]plane) { toPlanesPortable(pix, stride, to) }
func analyse(from, to *plane)                       { analysePortable(from, to) }
func synthesise(from, to *plane)                    { synthesisePortable(from, to) }
func toBlock(from *plane, to *block)                { toBlockPortable(from, to) }
func over(b, limits *block) uint64                  { return overPortable(b, limits) }

func toPixels(luma, blue, red *plane, pix []byte, stride int) {
	toPixelsPortable(luma, blue, red, pix, stride)
}
