// Package shade finds the colour of a scene's surfaces: it decodes images,
// samples them as a viewer would, and combines them with materials and vertex
// colours. Results are in linear light.
package shade

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"sync"
	"unsafe"

	"golang.org/x/image/webp"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/fault"
	baseline "github.com/voxkiln/voxkiln/internal/imaging/jpeg"
	"github.com/voxkiln/voxkiln/internal/scene"
)

// Images decodes each image once, and keeps it at four bytes a pixel. It is
// safe for concurrent use. It trusts the reader to have checked the images'
// headers against the input limits.
type Images struct {
	mu sync.Mutex
	// decoded is by the address of an image's bytes, which its clones share.
	decoded map[*byte]func() (*image.NRGBA, error)
}

// NewImages returns an empty cache.
func NewImages() *Images {
	return &Images{decoded: map[*byte]func() (*image.NRGBA, error){}}
}

// Decode returns the pixels of img, which the caller must not change. Colours
// are as stored, even where alpha is zero. A damaged image is a MALFORMED
// failure, and a KTX2 one is UNSUPPORTED.
func (c *Images) Decode(img *scene.Image) (*image.NRGBA, error) {
	c.mu.Lock()
	get := c.decoded[unsafe.SliceData(img.Data)]
	if get == nil {
		now := *img
		get = sync.OnceValues(func() (*image.NRGBA, error) { return decode(&now) })
		c.decoded[unsafe.SliceData(img.Data)] = get
	}
	c.mu.Unlock()
	return get()
}

// decodeAll decodes some images side by side. Any failure is kept for Decode.
func (c *Images) decodeAll(images []*scene.Image) {
	parallel.Each(len(images), func(i int) { _, _ = c.Decode(images[i]) })
}

// Forget frees the pixels of img.
func (c *Images) Forget(img *scene.Image) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.decoded, unsafe.SliceData(img.Data))
}

type codec struct {
	config func(io.Reader) (image.Config, error)
	decode func([]byte) (image.Image, error)
	// densest is the most pixels that a byte can stand for.
	densest float64
}

var codecs = map[string]codec{
	scene.MIMEPNG:  {png.DecodeConfig, decodePNG, 8 * 1032},  // A bit a pixel, at deflate's best ratio.
	scene.MIMEJPEG: {jpeg.DecodeConfig, decodeJPEG, 8 * 256}, // A bit a block, of up to 256 pixels.
	scene.MIMEWebP: {webp.DecodeConfig, decodeWebP, math.Inf(1)},
}

func decodePNG(data []byte) (image.Image, error) {
	if img, ok := readPlainPNG(data); ok {
		return img, nil
	}
	return png.Decode(bytes.NewReader(data))
}

func decodeWebP(data []byte) (image.Image, error) { return webp.Decode(bytes.NewReader(data)) }

func decodeJPEG(data []byte) (image.Image, error) {
	if img, ok := baseline.Decode(data); ok {
		return img, nil
	}
	return jpeg.Decode(bytes.NewReader(data))
}

// read makes sure of an image's size first, because decoders allocate all of it at once.
func (c codec) read(img *scene.Image) (image.Image, error) {
	config, err := c.config(bytes.NewReader(img.Data))
	switch {
	case err != nil:
		return nil, err
	case config.Width != img.Width || config.Height != img.Height:
		return nil, fmt.Errorf("it holds %d x %d pixels, which is not what its header says", config.Width, config.Height)
	case float64(img.Width)*float64(img.Height) > c.densest*float64(len(img.Data)):
		return nil, fmt.Errorf("%d bytes are too few for its pixels", len(img.Data))
	}
	return c.decode(img.Data)
}

func decode(img *scene.Image) (*image.NRGBA, error) {
	codec, readable := codecs[img.MIME]
	if !readable {
		return nil, fault.Unsupported("export the textures as PNG, JPEG or WebP, or bake with --outputs mesh --textures keep",
			"%s is %s, whose pixels voxkiln cannot read", describe(img), img.MIME)
	}
	picture, err := codec.read(img)
	if _, sound := err.(jpeg.UnsupportedError); sound { //nolint:errorlint // The decoder returns it bare.
		return nil, fault.Unsupported("save it as a PNG or a baseline JPEG", "%s cannot be read: %v", describe(img), err)
	}
	if err != nil {
		return nil, fault.Malformed("save the image again, and export the model again", "%s is damaged: %v", describe(img), err)
	}
	return toNRGBA(picture, img.MIME == scene.MIMEWebP), nil
}

func describe(img *scene.Image) string {
	if img.Name != "" {
		return fmt.Sprintf("image %q (%d x %d)", img.Name, img.Width, img.Height)
	}
	return fmt.Sprintf("an image of %d x %d pixels", img.Width, img.Height)
}
