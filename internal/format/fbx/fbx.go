// Package fbx reads Autodesk's FBX files. The format has no public specification, so this follows the
// reference of Autodesk's SDK, and what Maya, 3ds Max and Blender write.
package fbx

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/format/fbx/record"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// Sniff reports whether a file that starts with head is an FBX.
func Sniff(head []byte) bool { return record.Sniff(head) }

// NamesFiles reports whether a file may have a texture. It decodes nothing.
func NamesFiles(data *io.SectionReader) (bool, error) {
	text, err := io.ReadAll(format.Text(io.NewSectionReader(data, 0, data.Size())))
	named := slices.ContainsFunc(pathFields, func(field string) bool { return bytes.Contains(text, []byte(field)) })
	return named && bytes.Contains(text, []byte("Texture")), err
}

type reader struct {
	*format.Assets
	ctx      context.Context
	findings *fault.Findings
	file     *record.File
	// objects are in the file's order.
	objects  []*object
	settings *object
	writer   writer

	// axes turn the file's directions into the asset's, and metres is the length of its unit.
	axes   mesh.Matrix
	metres float64
	// modelAxes do the same within a model, unless it is a joint, a camera or a light.
	modelAxes mesh.Matrix
	// rootsHoldUnit is set if the scale of each root also changes metres to the file's unit.
	rootsHoldUnit bool

	// nodes has parents before children.
	nodes  []*node
	nodeOf map[*object]*node
	// bindPoses holds where each model stood when its skin was bound.
	bindPoses map[int64]*record.Record
	materials map[materialUse]*scene.Material
	// embedded holds the videos that have their file's bytes, by its name.
	embedded map[string]*object
	images   map[*object]*scene.Image
	contents map[[sha256.Size]byte]*scene.Image
	flipped  map[flipping]*scene.Image
	alphas   map[*scene.Image]coverage

	// tick is the unit of times, in seconds.
	tick, frameRate float64
	takes           []*take
	// animated holds the takes that drive each property.
	animated map[propertyKey][]*take
	tracks   []*track
}

// Read returns a file's scene in metres, with Y up and its front toward +Z.
func Read(ctx context.Context, in format.Input, findings *fault.Findings) (*scene.Scene, scene.Cost, error) {
	file, err := record.Read(ctx, in)
	if err != nil {
		return nil, scene.Cost{}, err
	}
	r := &reader{
		Assets:    format.NewAssets(in, findings),
		ctx:       ctx,
		findings:  findings,
		file:      file,
		nodeOf:    map[*object]*node{},
		materials: map[materialUse]*scene.Material{},
		images:    map[*object]*scene.Image{},
		contents:  map[[sha256.Size]byte]*scene.Image{},
		flipped:   map[flipping]*scene.Image{},
		alphas:    map[*scene.Image]coverage{},
		animated:  map[propertyKey][]*take{},
	}
	defer r.Close()
	s := &scene.Scene{}
	for _, step := range []func(*scene.Scene) error{
		r.readObjects, r.readSpace, r.readTakes, r.readNodes, r.readMeshes, r.readVisibility, r.readLevels, r.readClips,
	} {
		if err := step(s); err != nil {
			return nil, scene.Cost{}, err
		}
		if err := ctx.Err(); err != nil {
			return nil, scene.Cost{}, err
		}
	}
	return s, r.cost(s), nil
}

// cost counts a mesh for each node that draws it.
func (r *reader) cost(s *scene.Scene) scene.Cost {
	cost := format.CostOf(s, r.Bytes)
	cost.Triangles, cost.DrawCalls = 0, 0
	steps := s.LevelSteps()
	for pending := slices.Clone(s.Roots); len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		if steps[n] > 0 {
			continue
		}
		pending = append(pending, n.Children...)
		for i := 0; n.Mesh != nil && i < len(n.Mesh.Primitives); i++ {
			cost.Triangles += int64(n.Mesh.Primitives[i].Geometry.Triangles())
			cost.DrawCalls++
		}
	}
	return cost
}

// chargeVisit pays for looking through some objects again. Many may share one, so the file's size does not bound that work.
func (r *reader) chargeVisit(objects ...*object) error {
	const itemBytes = 8
	items := 0
	for _, o := range objects {
		items += len(o.sources) + len(o.Children) + o.Child("Properties70").Len()
	}
	return r.file.Charge(itemBytes * float64(items))
}

// usable reports whether a number is finite, and stays so when it is multiplied by a few like it.
func usable(x float64) bool { return math.Abs(x) < 1e18 }
