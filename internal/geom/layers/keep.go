package layers

import (
	"slices"

	"github.com/voxkiln/voxkiln/mesh"
)

// Keep forgets all but the layers that matter: those that face the same way, are so parallel that they do
// not meet nearby, and that a test accepts. It is given a point, its normal, and how deep the layer lies under it.
func (o *Order) Keep(matters func(at, normal mesh.Vec3, depth float32) bool) {
	const parallelCosine = 0.995
	o.samples = slices.DeleteFunc(o.samples, func(s sample) bool {
		return !slices.ContainsFunc(s.others, func(m meeting) bool {
			return o.under(&m, &s.own) && m.cosine >= parallelCosine && matters(s.at, s.normal, s.own.height-m.height)
		})
	})
}
