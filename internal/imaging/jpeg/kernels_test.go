package jpeg

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestKernelsEqualTheirPortableTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		const stride = 40
		pix := make([]byte, 8*stride)
		for i := range pix {
			pix[i] = byte(random.Uint32())
		}
		var planes, twins [3]plane
		toPlanes(pix, stride, &planes)
		toPlanesPortable(pix, stride, &twins)
		if planes != twins {
			t.Fatalf("the planes are %v, want %v", planes, twins)
		}
		var got, want plane
		fdct(&planes[0], &got)
		fdctPortable(&planes[0], &want)
		if got != want {
			t.Fatalf("the frequencies are %v, want %v", got, want)
		}
		var b, twin, limits block
		toBlock(&got, &b)
		toBlockPortable(&got, &twin)
		if b != twin {
			t.Fatalf("the block is %v, want %v", b, twin)
		}
		for i := range limits {
			limits[i] = max(0, max(b[i], -b[i])+int16(random.IntN(3))-1)
		}
		if got, want := over(&b, &limits), overPortable(&b, &limits); got != want {
			t.Fatalf("the mask is %x, want %x", got, want)
		}
		idct(&planes[1], &got)
		idctPortable(&planes[1], &want)
		if got != want {
			t.Fatalf("the samples are %v, want %v", got, want)
		}
		twinPix := bytes.Clone(pix)
		toPixels(&planes[0], &got, &planes[2], pix, stride)
		toPixelsPortable(&planes[0], &got, &planes[2], twinPix, stride)
		if !bytes.Equal(pix, twinPix) {
			t.Fatalf("the pixels are %v, want %v", pix, twinPix)
		}
	}
}
