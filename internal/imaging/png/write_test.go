package png_test

import (
	"bytes"
	"image"
	"image/color"
	standard "image/png"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/voxkiln/voxkiln/internal/imaging/png"
)

func TestTheStandardDecoderReadsEveryPixel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []image.Point{{1, 1}, {1, 70_000}, {40_000, 3}, {7, 5}, {300, 400}} {
		for _, levels := range []int{1, 2, 256} {
			// It is part of a larger picture, so its stride is not its width.
			whole := image.NewNRGBA(image.Rectangle{Max: size.Add(image.Pt(2, 1))})
			for i := range whole.Pix {
				whole.Pix[i] = byte(255 * random.IntN(levels))
			}
			picture := whole.SubImage(image.Rectangle{Min: image.Pt(1, 1), Max: size.Add(image.Pt(1, 1))}).(*image.NRGBA)
			got, err := standard.Decode(bytes.NewReader(png.Encode(picture)))
			if err != nil || got.Bounds().Size() != size {
				t.Fatalf("%v in %d levels: %v", size, levels, err)
			}
			for i := range size.X * size.Y {
				if x, y := i%size.X, i/size.X; got.At(x, y) != picture.At(x+1, y+1) {
					t.Fatalf("%v in %d levels: pixel %d, %d is %v, want %v", size, levels, x, y, got.At(x, y), picture.At(x+1, y+1))
				}
			}
		}
	}
}

func ball() *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, 512, 512))
	for i := range 512 * 512 {
		x, y := float64(i%512-256)/200, float64(i/512-256)/200
		if height := 1 - x*x - y*y; height > 0 {
			level := 200*math.Sqrt(height) + 20*math.Sin(30*x)*math.Sin(23*y) + 25
			picture.SetNRGBA(i%512, i/512, color.NRGBA{R: uint8(level), G: uint8(0.7 * level), B: uint8(0.4 * level), A: 255})
		}
	}
	return picture
}

func TestFilesAreAboutAsSmallAsTheStandardOnes(t *testing.T) {
	var theirs bytes.Buffer
	if err := standard.Encode(&theirs, ball()); err != nil {
		t.Fatal(err)
	}
	if ours := len(png.Encode(ball())); ours > theirs.Len()*5/4 {
		t.Errorf("%d bytes, against %d", ours, theirs.Len())
	}
}

func BenchmarkEncode(b *testing.B) {
	picture := ball()
	for b.Loop() {
		png.Encode(picture)
	}
}
