package obj

import (
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// A missingLibrary has the name that the model gives, and what to do about it.
type missingLibrary struct{ name, advice string }

// reportLacks tells of the side files that could not be had. Only UVs can place an image, so
// without them nothing is lost. Nor is a library missed where the vertices have their own colours.
func (r *reader) reportLacks(primitives map[group]*scene.Primitive) {
	mapped := map[string]bool{}
	kind := fault.MaterialsMissing
	for _, g := range r.order {
		geometry := primitives[g].Geometry
		if geometry.Attribute("TEXCOORD_0") == nil {
			continue
		}
		mapped[g.material] = true
		if r.definitions[g.material] == nil && geometry.Attribute(mesh.Color) == nil {
			kind = fault.LibraryLost
		}
	}
	for _, library := range r.missingLibraries {
		r.findings.Add(kind, "the material library %.300q is missing, which leaves its materials plain; %s", library.name, library.advice)
	}
	for _, g := range r.order {
		m := primitives[g].Material
		for _, lack := range r.lacks[m] {
			lack.Report(r.findings, m.Name, mapped[g.material])
		}
	}
}
