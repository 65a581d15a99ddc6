package pipeline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/filename"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

const (
	voxelsName, blocksName = "voxels.vox", "blocks.glb"
	// A part is sparse when it has over manyBricks, filled to under sparseShare.
	// An engine pays for each brick, however little it holds.
	manyBricks, sparseShare = 16, 0.1
)

type file struct {
	*voxkilnv1.Artifact
	data []byte
}

// A voxelResult is a rig, encoded and within its budgets.
type voxelResult struct {
	*rig
	files     []file
	described []*voxkilnv1.Part
	variants  []*voxkilnv1.BakedVariant
}

func (r *rig) assembled() (*voxelize.Grid, error) {
	animations := make([][]*voxelize.Grid, len(r.parts))
	for i, p := range r.parts {
		animations[i] = p.placed
	}
	return voxelize.Union(vox.Opening(animations...)...)
}

func (j *job) writeRig(ctx context.Context, r *rig) (*voxelResult, error) {
	out := &voxelResult{rig: r}
	// Variants come first, because they add colours to the palette that every file shares.
	changes := make([][]changedPart, len(j.recipe.Variants))
	if len(changes) > 0 {
		s := j.newStamper(r)
		for i, v := range j.recipe.Variants {
			baked := &voxkilnv1.BakedVariant{Name: v.Name, Shell: v.GetShell()}
			var err error
			if changes[i], baked.ChangedVoxels, err = s.bake(ctx, v); err != nil {
				return nil, err
			}
			out.variants = append(out.variants, baked)
		}
	}
	if j.wants(outputVoxels) {
		if err := j.writeVoxels(ctx, out, changes); err != nil {
			return nil, err
		}
	} else if len(changes) > 0 {
		r.findings.Add(fault.VariantsNotWritten, "variants are .vox files: add voxels to the outputs to get them")
	}
	if j.wants(outputBlocks) || j.voxels != nil && j.wants(outputMesh) {
		if err := j.writeBlocks(ctx, out); err != nil {
			return nil, err
		}
	}
	if count, most := len(r.parts), int(j.recipe.GetMaxParts()); count > most {
		b := budget{unit: "parts", figure: float64(count), limit: float64(most), remedy: "merge parts in the recipe, or raise max-parts"}
		if j.recipe.GetStrict() {
			return nil, b.failure("the rig")
		}
		r.findings.Add(fault.ManyParts, "the rig has %d parts, more than the %d advised; the recipe can merge them", count, most)
	}
	return out, nil
}

// objects returns the assembled rig. Where parts overlap they take one colour, so that no reader's order matters.
func (r *rig) objects() ([]*vox.Object, error) {
	whole, err := r.assembled()
	if err != nil {
		return nil, err
	}
	objects := make([]*vox.Object, len(r.parts))
	for i, p := range r.parts {
		objects[i] = &vox.Object{Name: p.name, Pivot: p.pivot, Frames: slices.Clone(p.placed)}
		if len(r.parts) > 1 {
			objects[i].Frames[0] = voxelize.Recoloured(p.placed[0], whole)
		}
	}
	for i, p := range r.parts {
		if p.parent != nil {
			objects[i].Parent = objects[slices.Index(r.parts, p.parent)]
		}
	}
	return objects, nil
}

func (j *job) writeVoxels(ctx context.Context, out *voxelResult, changes [][]changedPart) error {
	objects, err := out.objects()
	if err != nil {
		return err
	}
	var anchor [3]float64
	if j.voxels == nil && !j.inParts() {
		anchor = out.parts[0].pivot
	}
	whole, err := j.voxFile(ctx, out.rig, voxelsName, objects, anchor, mesh.Identity())
	if out.files = append(out.files, whole); err != nil || !j.inParts() {
		return err
	}

	// Engines flatten folders, so every file's own name is unique.
	var stems []*part
	for _, p := range out.parts {
		stems = append(stems, &part{name: p.name})
	}
	for i, changed := range changes {
		for _, c := range changed {
			stems = append(stems, &part{name: out.variants[i].Name + "." + c.name})
		}
	}
	nameParts(stems)
	var names []string
	for _, stem := range stems {
		names = append(names, stem.name+".vox")
	}
	names = filename.EscapeAll(names)
	partFile := func(folder string, p *part, g *voxelize.Grid) (file, error) {
		name := folder + names[0]
		names = names[1:]
		toOwn, _ := p.frame.Inverse()
		pivot := toOwn.Point(vec3(p.pivot))
		anchor := [3]float64{float64(pivot.X), float64(pivot.Y), float64(pivot.Z)}
		return j.voxFile(ctx, out.rig, name, []*vox.Object{{Frames: []*voxelize.Grid{g}}}, anchor, p.frame)
	}
	for _, p := range out.parts {
		f, err := partFile("parts/", p, p.grid)
		if err != nil {
			return err
		}
		out.files, out.described = append(out.files, f), append(out.described, out.describe(p, f.Artifact))
	}
	stored := map[[sha256.Size]byte]string{}
	for i, changed := range changes {
		for _, c := range changed {
			f, err := partFile("variants/", c.part, c.voxels)
			if err != nil {
				return err
			}
			key := sha256.Sum256(append([]byte(c.name), f.data...))
			if stored[key] == "" {
				stored[key], out.files = f.Name, append(out.files, f)
			}
			out.variants[i].Parts = append(out.variants[i].Parts, &voxkilnv1.VariantPart{Part: c.name, Artifact: stored[key]})
		}
	}
	return nil
}

func (r *rig) describe(p *part, a *voxkilnv1.Artifact) *voxkilnv1.Part {
	box := p.opening().Bounds()
	described := &voxkilnv1.Part{
		Name: p.name, Artifact: a.Name, Pivot: p.pivot[:], Voxels: a.GetVoxels(), Bricks: a.GetBricks(), VoxelToAsset: a.VoxelToAsset,
		Bounds: []float64{float64(box.Min.X), float64(box.Min.Y), float64(box.Min.Z), float64(box.Max.X), float64(box.Max.Y), float64(box.Max.Z)},
	}
	if p.parent != nil {
		described.Parent = &p.parent.name
	}
	if filled := float64(a.GetVoxels()) / 512 / float64(a.GetBricks()); a.GetBricks() > manyBricks && filled < sparseShare {
		r.findings.Add(fault.SparsePart, "the part %q is thin and spread out: it fills %.0f%% of its %s bricks, and an engine pays for each brick",
			p.name, 100*filled, comma(a.GetBricks()))
	}
	return described
}

// voxFile writes objects, and measures the file as it reads back.
func (j *job) voxFile(ctx context.Context, r *rig, name string, objects []*vox.Object, anchor [3]float64, frame mesh.Matrix) (file, error) {
	data, toOwn := vox.Write(&vox.Scene{Objects: objects, Palette: r.palette, Materials: r.materials}, anchor)
	if size := (budget{name, "bytes", float64(len(data)), float64(j.recipe.GetMaxBytes()), "raise --max-bytes", false}); !size.holds() {
		return file{}, &overBudget{size}
	}
	g, err := vox.ReadOpening(data, 64*int64(len(data)))
	if err != nil {
		return file{}, unsound(ctx, name, err)
	}
	if count := j.voxelBudget(float64(g.Count())); !count.holds() {
		count.name = name
		return file{}, &overBudget{count}
	}
	cells, toAsset := g.Size(), frame.Mul(&toOwn)
	return file{&voxkilnv1.Artifact{
		Name: name, Kind: voxkilnv1.KindVoxels, Voxels: new(uint32(g.Count())), Bricks: new(uint32(g.Bricks())),
		Grid:           []uint32{uint32(cells[0]), uint32(cells[1]), uint32(cells[2])},
		VoxelsPerMetre: new(roundDigits(1 / objects[0].Frames[0].CellSize)), VoxelToAsset: toAsset[:],
	}, data}, ctx.Err()
}

func (j *job) writeBlocks(ctx context.Context, out *voxelResult) error {
	names := map[string]string{}
	if j.wants(outputBlocks) {
		names[blocksName] = voxkilnv1.KindBlocks
	}
	first := blocksName
	if j.voxels != nil && j.wants(outputMesh) {
		names[modelName], first = voxkilnv1.KindMesh, modelName
	}
	s, err := out.blocks()
	if err != nil {
		return err
	}
	if faces := (budget{first, "faces", float64(drawnTriangles(s)), float64(j.recipe.GetMaxFaces()), "raise --faces", false}); !faces.holds() {
		return &overBudget{faces}
	}
	// Corners must stay exact, or cracks would open along the sides that have extra vertices.
	data, err := gltf.Encoding{Meshopt: j.recipe.GetCompress() == compressMeshopt, ExactPositions: true}.Write(s)
	if err != nil {
		return unsound(ctx, first, err)
	}
	_, cost, err := gltf.Read(ctx, gltf.Input{Data: bytes.NewReader(data), Size: int64(len(data)), Limits: j.limits}, &fault.Findings{})
	if err != nil {
		return unsound(ctx, first, err)
	}
	for _, b := range j.meshBudgets(cost) {
		// Each part is a draw call, and parts have a budget of their own.
		if b.name != "drawCalls" && !b.holds() {
			b.name = first
			return &overBudget{b}
		}
	}
	for _, name := range []string{modelName, blocksName} {
		if names[name] != "" {
			out.files = append(out.files, file{meshArtifact(name, names[name], cost), data})
		}
	}
	return nil
}
