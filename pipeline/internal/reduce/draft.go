package reduce

import (
	"context"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// A draft is one way to make a mesh artifact. Its findings count only if it is the one published.
type draft struct {
	*scene.Scene
	findings fault.Findings
	// textures is the mode that it follows.
	textures string
	// faces is the most that it may draw.
	faces int
	// normalsAdded is set if some of its meshes have smooth normals where the source has none.
	normalsAdded bool
	// sources holds the geometry that each primitive stands for.
	sources map[*scene.Primitive]*mesh.Mesh
	// atlas is set when it has baked maps, which are made anew for each size.
	atlas *bakedAtlas
	// pictured is nil, or says how each of its meshes shows.
	pictured []mesh.Pictured
}

func (d *draft) clone(faces int, textures string) *draft {
	return &draft{
		Scene: d.Clone(), findings: slices.Clone(d.findings), normalsAdded: d.normalsAdded, pictured: d.pictured,
		faces: faces, textures: textures,
	}
}

// scenes returns the default scene, and then each of the others as if it were.
func (d *draft) scenes() []*scene.Scene {
	all := []*scene.Scene{d.Scene}
	for _, other := range d.Others {
		all = append(all, &scene.Scene{Label: other.Label, Roots: other.Roots, Origin: d.Origin})
	}
	return all
}

// tidy readies the geometry for writing.
func (d *draft) tidy() {
	meshes := d.Meshes()
	parallel.Each(len(meshes), func(i int) {
		primitives, _ := meshes[i].Surfaces()
		for _, p := range primitives {
			p.DropAttributes(isGuidance)
			// The order of translucent faces is part of their look.
			if !p.Locked && !slices.ContainsFunc(p.Materials(), func(m *scene.Material) bool { return m.AlphaMode == scene.AlphaBlend }) {
				p.Geometry = mesh.Order(p.Geometry)
			}
		}
	})
}

func (r *reducer) decimation(faces int) mesh.DecimateOptions {
	return mesh.DecimateOptions{Triangles: faces, LockBorders: r.settings.GetLockBorders(), Thorough: effortOf(r.settings).thorough}
}

// A drafter makes a draft of at most that many faces, or nil where its method does not apply.
type drafter func(ctx context.Context, faces int) (*draft, error)

// keeping reduces the model under its own materials.
func (s *search) keeping(ctx context.Context, faces int) (*draft, error) {
	d := s.start(faces, recipe.TexturesKeep)
	return d, s.decimate(ctx, d, s.decimation(faces))
}

// start returns a guarded copy of what a reduction to that many faces begins with.
func (s *search) start(faces int, textures string) *draft {
	from := s.detail
	if s.whole(faces) {
		from = &draft{Scene: s.scene}
	}
	d := from.clone(faces, textures)
	d.sources = sourcesOf(d.Scene, s.scene)
	if !s.whole(faces) || len(d.Others) > 0 {
		s.guard(faces).apply(d)
	}
	return d
}

func (s *search) guard(faces int) guard {
	return guard{faces: faces, level: s.lod > 0, mayLose: recipe.Allows(s.settings, fault.PartLost), firmness: s.firmness}
}
