package reduce

import (
	"cmp"
	"context"
	"math"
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
	// atlas is set when it has baked maps, which are made anew for each size.
	atlas *bakedAtlas
}

func (d *draft) clone(faces int, textures string) *draft {
	return &draft{Scene: d.Clone(), findings: slices.Clone(d.findings), normalsAdded: d.normalsAdded, faces: faces, textures: textures}
}

// scenes returns the default scene, and then each of the others as if it were.
func (d *draft) scenes() []*scene.Scene {
	all := []*scene.Scene{d.Scene}
	for _, other := range d.Others {
		all = append(all, &scene.Scene{Label: other.Label, Roots: other.Roots})
	}
	return all
}

// tidy readies the geometry for writing.
func (d *draft) tidy() {
	meshes := d.Meshes()
	parallel.Each(len(meshes), func(i int) {
		primitives, _ := meshes[i].Surfaces()
		for _, p := range primitives {
			p.DropAttributes(func(name string) bool { return name == mesh.Importance })
			// The order of translucent faces is part of their look.
			if !slices.ContainsFunc(p.Materials(), func(m *scene.Material) bool { return m.AlphaMode == scene.AlphaBlend }) {
				p.Geometry = mesh.Order(p.Geometry)
			}
		}
	})
}

func (r *reducer) decimation(faces int) mesh.DecimateOptions {
	return mesh.DecimateOptions{Triangles: faces, LockBorders: r.settings.GetLockBorders()}
}

// A drafter makes a draft of at most that many faces, or nil where its method does not apply.
type drafter func(ctx context.Context, faces int) (*draft, error)

// keeping reduces the model under its own materials.
func (r *reducer) keeping(ctx context.Context, faces int) (*draft, error) {
	d := r.start(faces, recipe.TexturesKeep)
	return d, d.decimate(ctx, r.decimation(faces))
}

// start returns a copy of what a reduction to that many faces begins with.
func (r *reducer) start(faces int, textures string) *draft {
	if faces >= r.scene.Faces() {
		return (&draft{Scene: r.scene}).clone(faces, textures)
	}
	return r.detail.clone(faces, textures)
}

// enlarge gives each node the largest scale that a clip takes it to, until restore
// is called. A part that grows from nothing is then judged at its full size.
func (d *draft) enlarge() (restore func()) {
	resting := map[*scene.Node]*[3]float64{}
	volume := func(s *[3]float64) float64 { return math.Abs(s[0] * s[1] * s[2]) }
	for _, clip := range d.Clips {
		for _, c := range clip.Channels {
			if c.Path != scene.PathScale {
				continue
			}
			if _, noted := resting[c.Node]; !noted {
				resting[c.Node] = c.Node.Scale
			}
			for i, key := range slices.Collect(slices.Chunk(c.Sampler.Values, 3)) {
				scale := &[3]float64{float64(key[0]), float64(key[1]), float64(key[2])}
				isValue := c.Sampler.Interpolation != scene.CubicSpline || i%3 == 1
				if isValue && volume(scale) > volume(cmp.Or(c.Node.Scale, &[3]float64{1, 1, 1})) {
					c.Node.Scale = scale
				}
			}
		}
	}
	return func() {
		for n, scale := range resting {
			n.Scale = scale
		}
	}
}
