package shade

import (
	"strings"

	"github.com/voxkiln/voxkiln/internal/imaging"
	"github.com/voxkiln/voxkiln/internal/scene"
)

// ContentOf returns Opaque for a slot that holds colour, and otherwise Data.
func ContentOf(slot scene.Slot) imaging.Content {
	for _, ending := range []string{"ColorTexture", "emissiveTexture", "diffuseTexture", "specularGlossinessTexture"} {
		if strings.HasSuffix(string(slot), ending) {
			return imaging.Opaque
		}
	}
	return imaging.Data
}
