package impostor

import (
	"context"
	"strconv"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/quality"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// mostErrorPercent of the diagonal may lie between the outlines. Beyond it, cards pass for the model only where it is a few pixels.
const mostErrorPercent = 15

// modelOf returns some cards as measured from the source's origin.
func (m *maker) modelOf(s *scene.Scene) (*shade.Model, error) {
	s.Origin = m.Scene.Origin
	return shade.NewModel(s.Shown(), shade.NewImages())
}

// judge measures a draft as it reads back, for its entry in the manifest, and refuses one that does not look like its source.
func (m *maker) judge(ctx context.Context, d *draft, entry *voxkilnv1.Artifact) error {
	model, err := m.modelOf(d.glb.Scene)
	if err != nil {
		return err
	}
	q, err := quality.NewReference(m.model).Compare(ctx, model)
	if err != nil {
		return err
	}
	metres, err := m.views.OutlineError(ctx, model)
	if err != nil {
		return err
	}
	if percent := 100 * metres / float64(m.model.Bounds().Size().Len()); percent > mostErrorPercent {
		return m.avoidable(damaged(d, percent))
	}
	metres, _ = strconv.ParseFloat(strconv.FormatFloat(metres, 'g', 4, 64), 64) // It was just written.
	q.Passed = true
	entry.Quality, entry.ErrorMetres = q, &metres
	return nil
}

func damaged(d *draft, percent float64) error {
	remedy := "cards do not suit this shape, so leave impostor out of --outputs, and add a coarse level with --lods"
	if d.texels < fairSize {
		remedy = "raise the byte budgets or --max-texture-size, or leave impostor out of --outputs"
	}
	f := fault.New(voxkilnv1.ReasonQualityTooLow, remedy,
		"the impostor would not look like the model: its outline is off by %.1f%% of the diagonal, over the limit of %d",
		percent, mostErrorPercent)
	f.Figure, f.Limit = &percent, new(float64(mostErrorPercent))
	return f
}
