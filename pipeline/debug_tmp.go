package pipeline

import (
	"fmt"
	"os"
)

func debugCandidate(d *draft, c *candidate) {
	if os.Getenv("DBG") != "" {
		fmt.Fprintln(os.Stderr, "   ", c.textures, len(c.data), "f", c.cost.Triangles, "v", c.cost.Vertices, "tex", c.cost.TextureSize, c.over != nil, c.quality)
	}
}
