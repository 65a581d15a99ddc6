package jpeg_test

import (
	"bytes"
	"image"
	"image/color"
	stdjpeg "image/jpeg"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/voxkiln/voxkiln/internal/imaging/jpeg"
)

func TestTheStandardDecoderReadsWhatWasGiven(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, at := range map[string]func(x, y int) (r, g, b int){
		"white":                              func(_, _ int) (r, g, b int) { return 255, 255, 255 },
		"ramps":                              func(x, y int) (r, g, b int) { return x, y, 200 },
		"noise":                              func(_, _ int) (r, g, b int) { return random.IntN(256), random.IntN(256), random.IntN(256) },
		"colour that changes at every pixel": func(x, y int) (r, g, b int) { return (x + y) % 2 * 255, 100, (x + y + 1) % 2 * 255 },
	} {
		for _, size := range []image.Point{{1, 1}, {13, 7}, {200, 256}} {
			img := image.NewNRGBA(image.Rectangle{Max: size})
			for i := range size.X * size.Y {
				r, g, b := at(i%size.X, i/size.X)
				img.SetNRGBA(i%size.X, i/size.X, color.NRGBA{uint8(r), uint8(g), uint8(b), 255})
			}
			picture := jpeg.Transform(img)
			larger := math.MaxInt
			for _, step := range []float64{1, 4, 30} {
				data := picture.Encode(step)
				back, err := stdjpeg.Decode(bytes.NewReader(data))
				if err != nil || back.Bounds() != img.Rect {
					t.Fatalf("%s at %v: %v", name, size, err)
				}
				var sum float64
				for i := range size.X * size.Y {
					r, g, b, _ := back.At(i%size.X, i/size.X).RGBA()
					for k, level := range []uint32{r, g, b} {
						sum += math.Pow(float64(level>>8)-float64(img.Pix[4*i+k]), 2)
					}
				}
				if rms := math.Sqrt(sum / float64(3*size.X*size.Y)); rms > 0.7+step || len(data) > larger {
					t.Errorf("%s at %v and step %v: an error of %.2f in %d bytes, after %d", name, size, step, rms, len(data), larger)
				}
				larger = len(data) + 2
			}
		}
	}
}
