package reduce

import (
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/recipe"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// An effort is how much work a reduction does, in counts.
type effort struct {
	// edges are the pictures in which outlines and contrasts are found. There may be none.
	edges render.Views
	// A source of far more than leastDetail faces, and than detailFactor times the
	// faces wanted, is first reduced to that, for every later attempt to start from.
	leastDetail, detailFactor int
	// mostSamples are taken along each side of a texel.
	mostSamples int
	thorough    bool
	// openOutline is the outlinePercent from which a thin model is mended as openwork, or 0 if none is.
	openOutline float64
}

var efforts = map[string]effort{
	recipe.EffortFast: {leastDetail: 24_000, detailFactor: 4, mostSamples: 2},
	recipe.EffortNormal: {
		edges:       render.Views{Pairs: 24, Side: 256, Stride: 4},
		leastDetail: 48_000, detailFactor: 8, mostSamples: 4, openOutline: 4,
	},
	recipe.EffortHigh: {
		edges:       render.Views{Pairs: 96, Side: 448, Stride: 2},
		leastDetail: 72_000, detailFactor: 12, mostSamples: 4, thorough: true, openOutline: 2,
	},
}

// detailFor returns the faces that drafts of so many start from.
func (e effort) detailFor(faces int) int { return max(e.leastDetail, e.detailFactor*faces) }

// effortOf takes resolved settings. With --textures none no map restores what following outlines costs the
// rest of a surface, and --keep-hidden says that a model is not only seen from outside.
func effortOf(settings *voxkilnv1.Recipe) effort {
	e := efforts[settings.GetEffort()]
	if settings.GetTextures() == recipe.TexturesNone || settings.GetKeepHidden() {
		e.edges = render.Views{}
	}
	return e
}

// EdgeMemory returns the most bytes that a recipe's outlines take, with two drafts at once.
func EdgeMemory(settings *voxkilnv1.Recipe) int64 {
	const perOutline = 384
	return perOutline * int64(effortOf(settings).edges.MostOutlines())
}
