package vox

import (
	"image/color"

	"github.com/voxkiln/voxkiln/internal/fault"
)

// A file is what the chunks say, before the models are placed.
type file struct {
	version      int
	models       []model
	nodes        map[int]*node
	hiddenLayers map[int]bool
	palette      []color.NRGBA
}

type model struct {
	size [3]int
	// voxels holds x, y, z and a palette index for each.
	voxels []byte
}

// A node is a transform, a group or a shape.
type node struct {
	hidden                bool
	layer                 int
	rotation, translation string
	children              []int
	// model is -1 unless the node is a shape.
	model int
}

func malformed(format string, args ...any) error {
	return fault.Malformed("save the file again from MagicaVoxel", format, args...)
}

// A cursor reads a chunk. Past the end it gives zeros, and says so in short.
type cursor struct {
	rest  []byte
	short bool
}

func (c *cursor) bytes(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.rest, c.short = nil, true
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) int() int {
	if b := c.bytes(4); b != nil {
		return int(int32(le.Uint32(b)))
	}
	return 0
}

func (c *cursor) dict() map[string]string {
	dict := map[string]string{}
	for n := c.int(); n > 0 && !c.short; n-- {
		key := string(c.bytes(c.int()))
		dict[key] = string(c.bytes(c.int()))
	}
	return dict
}

func parse(data []byte) (*file, error) {
	c := &cursor{rest: data}
	if string(c.bytes(4)) != magic {
		return nil, malformed("the file does not start with %q", magic)
	}
	f := &file{version: c.int(), nodes: map[int]*node{}, hiddenLayers: map[int]bool{}}
	var size [3]int
	for end := len(data); len(c.rest) > len(data)-end; {
		id, length, nested := string(c.bytes(4)), c.int(), c.int()
		body := &cursor{rest: c.bytes(length)}
		switch id {
		case "MAIN":
			end, c.short = len(data)-len(c.rest)+nested, c.short || nested > len(c.rest)
		case "SIZE":
			size = [3]int{body.int(), body.int(), body.int()}
		case "XYZI":
			f.models = append(f.models, model{size, body.bytes(4 * body.int())})
		case "RGBA":
			f.palette = nil
			for b := body.bytes(4 * 255); len(b) > 0; b = b[4:] {
				f.palette = append(f.palette, color.NRGBA{R: b[0], G: b[1], B: b[2], A: b[3]})
			}
		case "LAYR":
			layer := body.int()
			f.hiddenLayers[layer] = body.dict()["_hidden"] == "1"
		case "nTRN", "nGRP", "nSHP":
			number := body.int()
			f.nodes[number] = parseNode(id, body)
		}
		if c.short || body.short {
			return nil, fault.Malformed("copy or save the file again", "the file is cut short in its %q chunk", id)
		}
	}
	return f, nil
}

// parseNode keeps the first frame of an animation.
func parseNode(id string, c *cursor) *node {
	n := &node{hidden: c.dict()["_hidden"] == "1", layer: -1, model: -1}
	switch id {
	case "nTRN":
		n.children = []int{c.int()}
		c.int() // reserved
		if n.layer = c.int(); c.int() > 0 {
			frame := c.dict()
			n.rotation, n.translation = frame["_r"], frame["_t"]
		}
	case "nGRP":
		for count := c.int(); count > 0 && !c.short; count-- {
			n.children = append(n.children, c.int())
		}
	case "nSHP":
		if c.int() > 0 {
			n.model = c.int()
		}
	}
	return n
}

// defaultPalette returns the colours of a file that has none: a colour cube
// without black, then ramps of red, green, blue and grey.
func defaultPalette() []color.NRGBA {
	var palette []color.NRGBA
	for i := range uint8(215) {
		palette = append(palette, color.NRGBA{R: 255 - i/36*51, G: 255 - i/6%6*51, B: 255 - i%6*51, A: 255})
	}
	for _, on := range [][3]uint8{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}} {
		for level := uint8(238); level > 0; level -= 17 {
			if level%51 != 0 {
				palette = append(palette, color.NRGBA{R: on[0] * level, G: on[1] * level, B: on[2] * level, A: 255})
			}
		}
	}
	return palette
}
