// Package rig makes the voxel outputs: one grid, or a rig of parts with its variants and block meshes.
package rig

import (
	"context"
	"io/fs"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/artifact"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

// A Request is what voxels are made from. Build changes none of it.
type Request struct {
	// One of Scene and Voxels is the prepared source.
	Scene  *scene.Scene
	Voxels *vox.Scene
	// SourceToAsset sizes the cells of Voxels, if they were oriented.
	SourceToAsset *mesh.Matrix
	// Files holds the source's side files, and may be nil. Load prepares one that a variant takes its shape from.
	Files    fs.FS
	Load     Loader
	Settings *voxkilnv1.Recipe
	Limits   recipe.Limits
	Images   *shade.Images
}

// A Loader reads and prepares a further source.
type Loader func(ctx context.Context, name string, data []byte, settings *voxkilnv1.Recipe) (Request, error)

// A Result is a rig, encoded and within its budgets.
type Result struct {
	*rig
	Files    []artifact.File
	Parts    []*voxkilnv1.Part
	Variants []*voxkilnv1.BakedVariant
	// MeshParts says where the parts went, if their block meshes were joined.
	MeshParts []*voxkilnv1.MeshPart
	// Quality compares it with a voxel source, and is nil for a mesh.
	Quality *voxkilnv1.Quality
	// blockMesh is nil if the recipe asks for none.
	blockMesh *blockMesh
}

// Build makes every voxel artifact that the recipe asks for.
func Build(ctx context.Context, request Request) (*Result, fault.Findings, error) {
	b := newBuilder(request)
	result, err := b.build(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := b.judge(result, "raise --vpm or --scale"); err != nil {
		return nil, nil, err
	}
	if b.voxels != nil {
		if err := b.addLevels(ctx, result); err != nil {
			return nil, nil, err
		}
	}
	b.findings.Take(result.findings)
	if b.scene != nil {
		result.moveBy(b.scene.Origin)
	}
	return result, b.findings, nil
}

// Assembled returns all parts in one grid, in the asset's metres.
func (r *Result) Assembled() (*voxelize.Grid, error) { return r.assembled() }

// Blocks returns the rig as block meshes with its clip, each named for its part. It returns nil if they would have far over mostFaces.
func (r *Result) Blocks(mostFaces int, frameRate float64) (*scene.Scene, error) {
	if r.leastFaces() > mostFaces {
		return nil, nil
	}
	return r.blocks(mostFaces, frameRate)
}

// Placed returns the voxels of each part.
func (r *Result) Placed() (placed []artifact.VoxelPart) {
	var objects []*vox.Object
	for _, p := range r.parts {
		objects = append(objects, p.object())
	}
	for i, grid := range vox.Opening(objects...) {
		p := r.parts[i]
		one := artifact.VoxelPart{Moves: p.animated() || p.scripted, Joined: p.joined, Grid: grid}
		if len(r.parts) > 1 && !p.joined || one.Moves {
			one.Name = p.name
		}
		for parent := p.parent; parent != nil; parent = parent.parent {
			one.Above = append(one.Above, parent.name)
		}
		placed = append(placed, one)
	}
	return placed
}

// Bounds returns the box around all parts.
func (r *Result) Bounds() mesh.Box {
	var grids []*voxelize.Grid
	for _, p := range r.parts {
		grids = append(grids, p.opening())
	}
	return vox.Bounds(grids)
}

// A builder holds a request, and what it has found at any density.
type builder struct {
	scene         *scene.Scene
	voxels        *vox.Scene
	sourceToAsset *mesh.Matrix
	files         fs.FS
	load          Loader
	settings      *voxkilnv1.Recipe
	limits        recipe.Limits
	images        *shade.Images
	findings      fault.Findings
}

func newBuilder(r Request) *builder {
	b := &builder{
		voxels: r.Voxels, sourceToAsset: r.SourceToAsset,
		files: r.Files, load: r.Load, settings: r.Settings, limits: r.Limits, images: r.Images,
	}
	if r.Scene != nil {
		b.scene = r.Scene.Displayed()
		b.settings = fromOrigin(r.Settings, r.Scene.Origin)
	}
	return b
}

// inParts reports whether each part gets a file of its own.
func (b *builder) inParts() bool {
	return recipe.AsksForParts(b.settings) || b.voxels != nil && b.voxels.HasParts()
}
