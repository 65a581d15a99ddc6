package format

import (
	"bytes"
	"errors"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"slices"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/imaging/tga"
	"github.com/voxkiln/voxkiln/internal/scene"
)

const resave = "save the texture as a PNG or JPEG, and export the model again"

// An otherImage is an encoding that glTF does not allow. One that has no decoder is only named.
type otherImage struct {
	name   string
	is     func(head []byte) bool
	config func(io.Reader) (image.Config, error)
	decode func(io.Reader) (image.Image, error)
}

func startsWith(starts ...string) func([]byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return bytes.HasPrefix(head, []byte(start)) })
	}
}

var otherImages = []otherImage{
	{"BMP", startsWith("BM"), bmp.DecodeConfig, bmp.Decode},
	{"TIFF", startsWith("II*\x00", "MM\x00*"), tiff.DecodeConfig, tiff.Decode},
	{"GIF", startsWith("GIF8"), gif.DecodeConfig, gif.Decode},
	{"TGA", tga.Sniff, tga.DecodeConfig, tga.Decode},
	{name: "DDS", is: startsWith("DDS ")},
	{name: "Photoshop", is: startsWith("8BPS")},
	{name: "OpenEXR", is: startsWith("v/1\x01")},
}

// Image reads an image, once its header has passed the limits. A BMP, TIFF, GIF or TGA becomes a PNG.
func (a *Assets) Image(data *io.SectionReader) (*scene.Image, error) {
	header, err := scene.ReadImageHeader(data)
	if err != nil {
		head := make([]byte, 32)
		n, _ := data.ReadAt(head, 0) // The header's own error says enough.
		if at := slices.IndexFunc(otherImages, func(o otherImage) bool { return o.is(head[:n]) }); at >= 0 {
			return a.convert(&otherImages[at], data)
		}
		return nil, fault.Malformed(resave, "%v", err)
	}
	if err := a.countPixels(header.Width, header.Height); err != nil {
		return nil, err
	}
	img := &scene.Image{ImageHeader: header}
	img.Data, err = ReadAll(data)
	return img, err
}

func (a *Assets) countPixels(width, height int) error {
	if side, limit := int64(max(width, height)), a.Limits.ImageSide; side > limit {
		return fault.Limit("its longest side in pixels", side, limit, "shrink the texture, or raise --limit-image-side")
	}
	if a.pixels += int64(width) * int64(height); a.pixels > a.Limits.Pixels {
		return fault.Limit("the number of pixels in all images", a.pixels, a.Limits.Pixels, "shrink the textures, or raise --limit-pixels")
	}
	return nil
}

// checkDecoded comes before a decoder, which takes a header at its word.
func (a *Assets) checkDecoded(width, height int) error {
	if size, limit := 4*int64(width)*int64(height), a.Limits.MostDecoded(a.Bytes); size > limit {
		return fault.Limit("its decoded size in bytes", size, limit, "shrink the texture, or raise --limit-decoded-bytes and --limit-expansion")
	}
	return nil
}

func (a *Assets) convert(kind *otherImage, data *io.SectionReader) (*scene.Image, error) {
	if kind.decode == nil {
		return nil, fault.Unsupported(resave, "it is in the %s format, which voxkiln does not read", kind.name)
	}
	unreadable := func(err error) error {
		if errors.Is(err, bmp.ErrUnsupported) || errors.As(err, new(tiff.UnsupportedError)) {
			return fault.Unsupported(resave, "it is a kind of %s that voxkiln does not read: %v", kind.name, err)
		}
		return fault.Malformed(resave, "it is not a PNG or JPEG, but a damaged %s: %v", kind.name, err)
	}
	config, err := kind.config(io.NewSectionReader(data, 0, data.Size()))
	if err == nil && min(config.Width, config.Height) < 1 {
		err = errors.New("it has no pixels")
	}
	if err != nil {
		return nil, unreadable(err)
	}
	if err := a.countPixels(config.Width, config.Height); err != nil {
		return nil, err
	}
	if err := a.checkDecoded(config.Width, config.Height); err != nil {
		return nil, err
	}
	pixels, err := kind.decode(io.NewSectionReader(data, 0, data.Size()))
	if err != nil {
		return nil, unreadable(err)
	}
	img, err := encodePNG(pixels)
	if err != nil {
		return nil, unreadable(err)
	}
	a.findings.Add(fault.TextureConverted, "%s images were converted to PNG", kind.name)
	return img, nil
}

func encodePNG(pixels image.Image) (*scene.Image, error) {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, pixels); err != nil {
		return nil, err
	}
	return scene.NewImage(encoded.Bytes())
}

// Pixels decodes an image that Image returned.
func (a *Assets) Pixels(img *scene.Image) (image.Image, error) {
	decode := map[string]func(io.Reader) (image.Image, error){scene.MIMEPNG: png.Decode, scene.MIMEJPEG: jpeg.Decode, scene.MIMEWebP: webp.Decode}[img.MIME]
	if decode == nil {
		return nil, fault.Unsupported(resave, "it is %s, whose pixels voxkiln cannot read", img.MIME)
	}
	if err := a.checkDecoded(img.Width, img.Height); err != nil {
		return nil, err
	}
	pixels, err := decode(bytes.NewReader(img.Data))
	if err != nil {
		return nil, fault.Malformed(resave, "it is damaged: %v", err)
	}
	return pixels, nil
}

// Paint returns a new PNG, which counts toward the limits, with the pixels that fill sets.
func (a *Assets) Paint(width, height int, fill func(*image.NRGBA)) (*scene.Image, error) {
	if err := a.countPixels(width, height); err != nil {
		return nil, err
	}
	if err := a.checkDecoded(width, height); err != nil {
		return nil, err
	}
	pixels := image.NewNRGBA(image.Rect(0, 0, width, height))
	fill(pixels)
	return encodePNG(pixels)
}

// Texture returns the image in a side file. For one that is not there, it makes a finding and returns nil.
func (a *Assets) Texture(named string) (*scene.Image, error) {
	data, err := a.Open(named)
	if IsMissing(err) {
		a.findings.Add(fault.TextureWithoutImage, "the texture %.300q is missing, and was removed; put it in the model's folder, or in a zip with the model", named)
		return nil, nil
	}
	if err == nil && a.textures[data] == nil {
		a.textures[data], err = a.Image(data)
	}
	return a.textures[data], fault.Within(err, "the texture %.300q", named)
}
