package format_test

import (
	"image"
	"image/color"
	"image/gif"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/testkit/formattest"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

var red, blue = color.NRGBA{R: 255, A: 255}, color.NRGBA{B: 255, A: 255}

// pictures are all 2 x 2, and blue but for a red top left.
func pictures() map[string]string {
	pixels := &image.Paletted{Pix: []byte{1, 0, 0, 0}, Stride: 2, Rect: image.Rect(0, 0, 2, 2), Palette: color.Palette{blue, red}}
	encoded := func(encode func(io.Writer, image.Image) error) string {
		var file strings.Builder
		if err := encode(&file, pixels); err != nil {
			panic(err)
		}
		return file.String()
	}
	const noMap, size, r, b = "\x00\x00\x00\x00\x00", "\x00\x00\x00\x00\x02\x00\x02\x00", "\x00\x00\xff", "\xff\x00\x00"
	return map[string]string{
		"BMP": encoded(bmp.Encode),
		"GIF": encoded(func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) }),
		"TIFF": encoded(func(w io.Writer, m image.Image) error {
			return tiff.Encode(w, m, &tiff.Options{Compression: tiff.Deflate})
		}),
		"TGA":                 "\x02\x00\x02" + noMap + size + "\x18\x00id" + b + b + r + b,
		"TGA, runs, no alpha": "\x00\x00\x0a" + noMap + size + "\x20\x28\x00" + r + "\x00\x82" + b + "\x00",
		"TGA, 16 bits":        "\x00\x00\x02" + noMap + size + "\x10\x30\x1f\x00\x00\x7c\x1f\x00\x1f\x00",
		"TGA, indexed":        "\x00\x01\x01\x05\x00\x02\x00\x18" + size + "\x08\x20" + r + b + "\x05\x06\x06\x06",
	}
}

func readImage(file string, limits recipe.Limits) (*scene.Image, error) {
	return format.NewAssets(format.Input{Limits: limits}, &fault.Findings{}).Image(format.InMemory([]byte(file)))
}

func TestOtherEncodingsBecomePNG(t *testing.T) {
	for name, file := range pictures() {
		img, err := readImage(file, recipe.DefaultLimits())
		if err != nil {
			t.Fatal(name, err)
		}
		if got := formattest.Colours(t, img); !slices.Equal(got, []color.NRGBA{red, blue, blue, blue}) {
			t.Errorf("%s gives %v", name, got)
		}
		_, err = readImage(file[:min(len(file)-3, 60)], recipe.DefaultLimits())
		formattest.Refused(t, err, voxkilnv1.ReasonMalformed, "damaged "+name[:3])
	}
	_, err := readImage("DDS |", recipe.DefaultLimits())
	formattest.Refused(t, err, voxkilnv1.ReasonUnsupported, "DDS")
}

func TestAHeaderAloneIsHeldToTheLimits(t *testing.T) {
	const side = 16_385
	for _, header := range []string{formattest.PNGHeader(side), formattest.JPEGHeader(side), formattest.WebPHeader(side)} {
		_, err := readImage(header, recipe.DefaultLimits())
		formattest.Refused(t, err, voxkilnv1.ReasonLimitExceeded, "16,385")
	}
}

func FuzzImage(f *testing.F) {
	for _, file := range pictures() {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		formattest.Survives(t, len(file), func() error {
			_, err := readImage(file, formattest.FuzzLimits())
			return err
		})
	})
}
