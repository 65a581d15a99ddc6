// Package shade finds the colour of a scene's surfaces: it decodes images,
// samples them as a viewer would, and combines them with materials and vertex
// colours. Results are in linear light.
package shade

import (
	"fmt"
	"image"
	"sync"
	"unsafe"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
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
		get = sync.OnceValues(func() (*image.NRGBA, error) { return now.Encoded().Decode(describe(&now)) })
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

func describe(img *scene.Image) string {
	if img.Name != "" {
		return fmt.Sprintf("image %q (%d x %d)", img.Name, img.Width, img.Height)
	}
	return fmt.Sprintf("an image of %d x %d pixels", img.Width, img.Height)
}
