package reduce

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/openwork"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/texbake"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	"github.com/voxkiln/voxkiln/pipeline/internal/gate"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	// Cards may take cardShare of the faces, and number mostCards.
	cardShare, mostCards = 0.2, 128
	// A mesh is mended if it has leastOpenShare of the faces that are drawn, and leastOpenFaces.
	leastOpenShare, leastOpenFaces = 0.125, 100
)

// isOpenwork reports whether a candidate is wrong mostly in its outlines, as coarse foliage and lattices are.
// A round model's outline differs by about 7 times the mean gap, and a thin one's by many more.
func (s *search) isOpenwork(c *candidate) bool {
	const thinness = 12
	// Nothing mends a model whose outline or holes are as far off as these.
	const hopelessOutline, hopelessHoles = 20, 8
	least := effortOf(s.settings).openOutline
	if c == nil || c.over != nil || least == 0 || s.mendable(c) || s.settings.GetLockBorders() || s.settings.GetKeepHidden() {
		return false
	}
	if s.reference.Model().Tree().Tangled() { // Each picture of straw costs many times as much.
		return false
	}
	outline := c.verdict.OutlinePercent
	return outline >= max(least, thinness*c.verdict.MeanGapPercent) && outline < hopelessOutline && c.verdict.HolePercent < hopelessHoles
}

// fused reports whether most of a draft is one piece, as a generated or scanned model is. Bars and
// leaves that an artist has modelled one by one look ragged as cards, and a refit bends them.
func (d *draft) fused() bool {
	const leastShare = 0.75
	var all, largest float64
	for _, u := range usesOf(d.Shown()) {
		if primitives, _ := u.largest.Mesh.Surfaces(); len(primitives) > 0 {
			shape := shapeOf(primitives)
			layout := parts.LayOut(u.largest.World.AppendPoints(nil, shape.Positions), shape.Indices)
			all += layout.Whole.Area
			for _, shell := range layout.Shells {
				largest = max(largest, shell.Area)
			}
		}
	}
	return largest >= leastShare*all
}

// mends reports whether a candidate is so much better than a plain one, and so near its source, that it may compete.
// Cards could otherwise fill just enough of a wreck to pass the gate.
func (c *candidate) mends(plain *gate.Verdict) bool {
	const leastGainDb, mostOutline = 0.5, 8
	return c.over == nil && c.verdict.LitDb >= plain.LitDb+leastGainDb && c.verdict.OutlinePercent <= min(plain.OutlinePercent, mostOutline)
}

// mendOpenwork follows the first baked draft of a number of faces. It enters one whose vertices
// are fitted to pictures of the source, and then, unless that is enough, one with cards too.
func (s *search) mendOpenwork(ctx context.Context, faces int) error {
	rebaked := s.rebaked
	s.rebaked = false
	if !rebaked || s.whole(faces) || !s.isOpenwork(s.leader) || !s.detail.fused() {
		return nil
	}
	s.unmended = s.leader.verdict
	defer func() { s.unmended, s.rebaked = nil, false }()
	counts := []int{0}
	if s.takesCards() {
		counts = append(counts, min(int(cardShare*float64(faces-s.census.reserved(s.levelShare)))/openwork.CardFaces, mostCards))
	}
	for _, cards := range slices.Compact(counts) {
		if s.leader.sound() && !s.isOpenwork(s.leader) {
			break
		}
		drafting := func(ctx context.Context, faces int) (*draft, error) {
			return s.baking(ctx, faces, nil, &mending{search: s, cards: cards})
		}
		if err := s.tryAll(ctx, []drafter{drafting}, faces); err != nil {
			return err
		}
	}
	return nil
}

// OpenworkMemory returns the bytes that mending takes, for a recipe so coarse that it is likely to be needed.
func OpenworkMemory(settings *voxkilnv1.Recipe) int64 {
	const coarse, pictures = 3000, 96 << 20
	bakes := settings.GetTextures() == recipe.TexturesAuto || settings.GetTextures() == recipe.TexturesBake
	hasLevels := !recipe.Chains(settings) && (len(settings.GetLods()) > 0 || settings.GetAutoLods())
	if !bakes || effortOf(settings).openOutline == 0 || settings.GetTargetFaces() > coarse && !hasLevels {
		return 0
	}
	return pictures
}

// takesCards reports whether the file may have them. A join is for fewer draw calls, a chain's coarser levels could not
// reduce them, and the gate measures to what shows of a mask only if the source has none.
func (s *search) takesCards() bool {
	masked := func(m *scene.Material) bool { return m.AlphaMode == scene.AlphaMask }
	room := s.leader.Cost.DrawCalls < int64(s.settings.GetMaxDrawCalls())
	return room && !s.settings.GetJoin() && !recipe.Chains(s.settings) && !slices.ContainsFunc(s.scene.Materials(), masked)
}

// A mending is the steps that a baked draft of openwork has besides. A nil one does nothing.
type mending struct {
	*search
	// cards is the most to draw, and sheets are the batches that hold them.
	cards  int
	sheets []*batch
	// area is theirs, in the pixels of their masks.
	area float64
}

// spared returns the faces that the reduction leaves for cards.
func (m *mending) spared() int {
	if m == nil {
		return 0
	}
	return m.cards * openwork.CardFaces
}

// finish mends and unwraps a reduced draft, or returns nil if there is nothing to mend.
func (m *mending) finish(ctx context.Context, d *draft, batches []*batch, before map[*batch]*mesh.Mesh) (*draft, error) {
	if mended, err := m.mend(ctx, d, batches, before); err != nil || !mended {
		return nil, err
	}
	return d, m.unwrap(ctx, d, batches)
}

// mend refits each large, opaque, rigid mesh of a reduced draft, whose batches had the geometry before. It reports whether there is any.
func (m *mending) mend(ctx context.Context, d *draft, batches []*batch, before map[*batch]*mesh.Mesh) (mended bool, err error) {
	uses := d.primitiveUses()
	drawn := func(members []*batch) (faces int) {
		for _, b := range members {
			faces += b.Geometry.Triangles() * uses[b.Primitive].count
		}
		return faces
	}
	groups := slices.DeleteFunc(wrappable(batches, uses), func(members []*batch) bool {
		first, faces := members[0], drawn(members)
		return render.SeenThrough(first.like) || first.Unshown || first.Level > 0 ||
			faces < leastOpenFaces*uses[first.Primitive].count || float64(faces) < leastOpenShare*float64(d.faces)
	})
	all := drawn(slices.Concat(groups...))
	for _, members := range groups {
		var shapes []*mesh.Mesh
		for _, b := range members {
			shapes = append(shapes, &mesh.Mesh{Positions: before[b].Positions, Indices: before[b].Indices})
		}
		u := uses[members[0].Primitive]
		if err := m.mendMesh(ctx, d, members, u, mesh.Join(shapes...), m.cards*drawn(members)/all/u.count); err != nil {
			return false, err
		}
	}
	if len(groups) == 0 || m.cards > 0 && len(m.sheets) == 0 {
		return false, nil
	}
	if err := d.keepLayers(ctx); err != nil {
		return false, err
	}
	for _, b := range m.sheets {
		in := uses[b.beside].largest
		in.Mesh.Primitives = append(in.Mesh.Primitives, b.Primitive)
		d.findings.Add(fault.CardsAdded, "%s has %s masked cards, in the material %q, for what its faces could not hold",
			fault.Called("mesh", in.Mesh.Name), figures.Count(b.Geometry.Triangles()/openwork.CardFaces), b.like.Name)
	}
	return true, nil
}

// mendMesh first lets a mesh that will get cards shrink from what is too fine for it, and then fits it and them to each other.
func (m *mending) mendMesh(ctx context.Context, d *draft, members []*batch, u use, source *mesh.Mesh, cards int) error {
	const steps, lean = 200, 0.45
	doubleSided := slices.ContainsFunc(members, func(b *batch) bool { return b.like.DoubleSided })
	study, err := openwork.NewStudy(ctx, source, d.faces/u.count, doubleSided)
	if err != nil {
		return err
	}
	frame := newFramework(d, members, u)
	defer frame.move(members)
	if cards == 0 {
		return study.Refit(ctx, frame.Mesh, openwork.Refit{Steps: steps, Reach: frame.reach})
	}
	if err := study.Refit(ctx, frame.Mesh, openwork.Refit{Steps: steps / 2, Reach: frame.reach, Lean: lean}); err != nil {
		return err
	}
	if err := study.Deal(ctx, frame.Mesh, cards); err != nil {
		return err
	}
	if err := study.Refit(ctx, frame.Mesh, openwork.Refit{Steps: steps / 2, Reach: frame.reach}); err != nil {
		return err
	}
	cut, err := study.Cut(ctx, frame.Mesh)
	if cut != nil {
		m.sheets = append(m.sheets, sheetOf(cut, members))
		m.area += cut.Mesh.Area() / float64(cut.Pixel) / float64(cut.Pixel)
	}
	return err
}

// sheetOf returns the batch of some cards. It takes the whole look of the members, and behaves like the largest.
func sheetOf(cards *openwork.Cards, members []*batch) *batch {
	const reach = 7
	largest := slices.MaxFunc(members, func(a, b *batch) int { return a.Geometry.Triangles() - b.Geometry.Triangles() })
	like := largest.like.Clone()
	like.Name, like.Textures = strings.TrimSpace(like.Name+" cards"), nil
	like.AlphaMode, like.AlphaCutoff, like.DoubleSided = scene.AlphaMask, openwork.Cutoff, false
	sheet := &batch{
		Primitive: &scene.Primitive{Treatment: largest.Treatment, Topology: scene.Triangles, Geometry: cards.Mesh, Material: like},
		sources:   largest.sources, like: like, set: largest.set, beside: largest.Primitive,
		mask: &texbake.Mask{Alpha: cards.Alpha, Reach: reach * cards.Pixel},
	}
	for _, b := range members {
		sheet.wraps = append(sheet.wraps, b.sources...)
	}
	return sheet
}

// unwrap gives the cards an atlas of their own, as a mask needs a PNG where the other maps do with JPEGs.
func (m *mending) unwrap(ctx context.Context, d *draft, batches []*batch) error {
	if err := m.search.unwrap(ctx, d, m.sheets); err != nil {
		return err
	}
	cards := d.atlas
	if err := m.search.unwrap(ctx, d, batches); err != nil || cards == nil {
		return err
	}
	const perPixel, grain = 0.7, 64 // texels, with the gutters
	side := grain * (1 + int(math.Sqrt(perPixel*m.area))/grain)
	cards.side, cards.mostSamples = min(side, largestAtlas(m.settings, m.levelShare)), 2
	d.atlas.cards = cards
	return nil
}

// bakeCards returns the maps of the atlas's cards, if it has any, for when its own have that side.
func (a *bakedAtlas) bakeCards(ctx context.Context, side int, relief bool) ([]*picture, error) {
	if a.cards == nil {
		return nil, nil
	}
	maps, err := a.cards.bake(ctx, max(a.cards.side*side/a.side&^3, 4), relief)
	for _, p := range maps {
		if p.serial < int(texbake.Maps) {
			p.serial += int(texbake.Maps)
			p.image.Name = "cards' " + p.image.Name
		}
	}
	return maps, err
}
