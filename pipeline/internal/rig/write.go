package rig

import (
	"context"
	"crypto/sha256"
	"slices"
	"strconv"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/base/filename"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/artifact"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

const (
	// A part is sparse when it has over manyBricks, filled to under sparseShare.
	// An engine pays for each brick, however little it holds.
	manyBricks, sparseShare = 16, 0.1
)

func (r *rig) assembled() (*voxelize.Grid, error) {
	var objects []*vox.Object
	for _, p := range r.parts {
		objects = append(objects, p.object())
	}
	return voxelize.Union(vox.Opening(objects...)...)
}

func (b *builder) writeRig(ctx context.Context, r *rig) (*Result, error) {
	out := &Result{rig: r}
	if err := b.checkLeastFaces(r); err != nil {
		return nil, err
	}
	// Variants come first, because they change the palette that every file shares.
	variants, err := b.bakeVariants(ctx, r)
	if err != nil {
		return nil, err
	}
	if err := b.markParts(r, variants); err != nil {
		return nil, err
	}
	if recipe.Wants(b.settings, voxkilnv1.KindVoxels) {
		if err := b.writeVoxels(ctx, out, variants); err != nil {
			return nil, err
		}
	}
	if err := b.writeQubicle(ctx, out); err != nil {
		return nil, err
	}
	if err := b.writeBlocks(ctx, out, int(b.settings.GetMaxFaces())); err != nil {
		return nil, err
	}
	if err := b.writeVariants(ctx, out, variants); err != nil {
		return nil, err
	}
	if count, most := r.drawnParts(), int(b.settings.GetMaxParts()); count > most && b.inParts() {
		check := budget.Check{Name: budget.PartCount, Unit: "parts",
			Figure: float64(count), Limit: float64(most), Remedy: "merge parts in the recipe, or raise max-parts"}
		if b.settings.GetStrict() {
			return nil, check.Failure("the rig")
		}
		r.findings.Add(fault.ManyParts, "the rig has %d parts, more than the %d advised; the recipe can merge them", count, most)
	}
	return out, nil
}

// objects returns the assembled rig. Where parts that are still overlap they take one colour, so that no reader's order matters.
func (r *rig) objects() ([]*vox.Object, error) {
	objects := make([]*vox.Object, len(r.parts))
	var still []*voxelize.Grid
	for i, p := range r.parts {
		objects[i] = p.object()
		if !p.animated() {
			still = append(still, p.placed[0])
		}
	}
	if len(still) > 1 {
		whole, err := voxelize.Union(still...)
		if err != nil {
			return nil, err
		}
		for i, p := range r.parts {
			if !p.animated() {
				objects[i].Shapes = []*voxelize.Grid{voxelize.Recoloured(p.placed[0], whole)}
			}
		}
	}
	for i, p := range r.parts {
		if p.parent != nil {
			objects[i].Parent = objects[slices.Index(r.parts, p.parent)]
		}
	}
	return objects, nil
}

// writeAssembled adds voxels.vox, or that of a level.
func (b *builder) writeAssembled(ctx context.Context, out *Result) error {
	objects, err := out.objects()
	if err != nil {
		return err
	}
	var anchor [3]float64
	if b.voxels == nil && !b.inParts() {
		anchor = out.parts[0].pivot
	}
	whole, err := b.voxFile(ctx, out.rig, out.voxelsFile(), objects, anchor, mesh.Identity())
	out.Files = append(out.Files, whole)
	return err
}

func (b *builder) writeVoxels(ctx context.Context, out *Result, variants []*bakedVariant) error {
	if err := b.writeAssembled(ctx, out); err != nil || !b.inParts() {
		return err
	}

	// Engines flatten folders, so every file's own name is unique.
	var stems []*part
	for _, p := range out.parts {
		stems = append(stems, &part{name: p.name})
	}
	for _, v := range variants {
		for _, c := range v.stored {
			stems = append(stems, &part{name: v.Name + "." + c.name})
		}
	}
	nameParts(stems)
	var names []string
	for _, stem := range stems {
		names = append(names, stem.name+".vox")
	}
	names = filename.EscapeAll(names)
	partFile := func(folder string, p *part, g *voxelize.Grid) (artifact.File, error) {
		name := folder + names[0]
		names = names[1:]
		toOwn, _ := p.frame.Inverse()
		pivot := toOwn.Point(vec3(p.pivot))
		anchor := [3]float64{float64(pivot.X), float64(pivot.Y), float64(pivot.Z)}
		return b.voxFile(ctx, out.rig, name, []*vox.Object{{Shapes: []*voxelize.Grid{g}}}, anchor, p.frame)
	}
	for _, p := range out.parts {
		f, err := partFile("parts/", p, p.grid)
		if err != nil {
			return err
		}
		out.Files = append(out.Files, f)
		out.Parts = append(out.Parts, out.describe(p, f.Artifact))
	}
	stored := map[[sha256.Size]byte]string{}
	for _, v := range variants {
		for _, c := range v.stored {
			f, err := partFile("variants/", c.part, c.voxels)
			if err != nil {
				return err
			}
			key := sha256.Sum256(append([]byte(c.name), f.Data...))
			if stored[key] == "" {
				stored[key] = f.Name
				out.Files = append(out.Files, f)
			}
			v.Parts = append(v.Parts, &voxkilnv1.VariantPart{Part: c.name, Artifact: stored[key]})
		}
	}
	return nil
}

func (r *rig) describe(p *part, a *voxkilnv1.Artifact) *voxkilnv1.Part {
	box := p.opening().Bounds()
	described := &voxkilnv1.Part{
		Name: p.name, Artifact: a.Name, Pivot: p.pivot[:], Voxels: a.GetVoxels(), Bricks: a.GetBricks(), VoxelToAsset: a.VoxelToAsset,
		Bounds: []float64{
			float64(box.Min.X), float64(box.Min.Y), float64(box.Min.Z),
			float64(box.Max.X), float64(box.Max.Y), float64(box.Max.Z),
		},
	}
	if p.parent != nil {
		described.Parent = &p.parent.name
	}
	if filled := float64(a.GetVoxels()) / 512 / float64(a.GetBricks()); a.GetBricks() > manyBricks && filled < sparseShare {
		r.findings.Add(fault.SparsePart,
			"the part %q is thin and spread out: it fills %.0f%% of its %s bricks, and an engine pays for each brick",
			p.name, 100*filled, figures.Count(a.GetBricks()))
	}
	return described
}

// voxFile writes objects, and measures the file as it reads back.
func (b *builder) voxFile(
	ctx context.Context, r *rig, name string, objects []*vox.Object, anchor [3]float64, frame mesh.Matrix,
) (artifact.File, error) {
	data, toOwn := vox.Write(&vox.Scene{Objects: objects, Palette: r.palette, Materials: r.materials}, anchor)
	if size := budget.Bytes(b.settings, int64(len(data)), "raise --max-bytes"); !size.Holds() {
		return artifact.File{}, &overBudget{name, size}
	}
	g, err := vox.ReadOpening(data, 64*int64(len(data)))
	if err != nil {
		return artifact.File{}, artifact.Unsound(ctx, name, err)
	}
	if count := budget.Voxels(b.settings, float64(g.Count())); !count.Holds() {
		return artifact.File{}, &overBudget{name, count}
	}
	cells, toAsset := g.Size(), frame.Mul(&toOwn)
	return artifact.File{Data: data, Artifact: &voxkilnv1.Artifact{
		Name: name, Kind: voxkilnv1.KindVoxels, Voxels: new(uint32(g.Count())), Bricks: new(uint32(g.Bricks())),
		Grid:           []uint32{uint32(cells[0]), uint32(cells[1]), uint32(cells[2])},
		VoxelsPerMetre: new(roundDigits(1 / objects[0].Shapes[0].CellSize)), VoxelToAsset: toAsset[:],
	}}, ctx.Err()
}

// roundDigits removes the noise of a division, so that 32 is not 31.999999999999996.
func roundDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 14, 64), 64)
	return rounded
}
