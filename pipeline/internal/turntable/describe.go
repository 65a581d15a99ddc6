package turntable

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// mostListed bounds each list of a view, which is kept in its job's record.
const mostListed = 1000

// describe fills in what a view covers, and what its subject has.
func (s *shoot) describe(v *voxkilnv1.View) {
	v.Seconds = s.plan.seconds
	for _, f := range s.plan.frames {
		v.Windows = append(v.Windows, f.window)
	}
	switch v.Name {
	case voxkilnv1.ViewSource:
		clips := clipsOf(s.Source)
		v.Clips = clips[:min(len(clips), mostListed)]
		for _, variant := range s.Source.Variants[:min(len(s.Source.Variants), mostListed)] {
			v.Variants = append(v.Variants, variant.Name)
		}
		size := scene.Bounds(s.Source.Shown()).Size()
		v.SizeMetres = []float64{float64(size.X), float64(size.Y), float64(size.Z)}
	case voxkilnv1.ViewResult:
		v.Images = s.subjects.images[:min(len(s.subjects.images), mostListed)]
	case voxkilnv1.ViewError:
		v.ScalePercent = &s.hottest
	}
}

// clipsOf lists the clips that a scene.Moment can name.
func clipsOf(s *scene.Scene) (clips []*voxkilnv1.Clip) {
	namesakes := map[string]uint32{}
	for _, c := range s.Clips {
		if len(c.Channels) > 0 {
			clips = append(clips, &voxkilnv1.Clip{Name: c.Name, Namesakes: namesakes[c.Name], Seconds: roundTime(float64(c.End()))})
			namesakes[c.Name]++
		}
	}
	return clips
}

// roundTime rounds seconds as a manifest does.
func roundTime(seconds float64) float64 { return math.Round(1e4*seconds) / 1e4 }

// quality returns that of the shot's level, if it was measured.
func (r Request) quality() *voxkilnv1.Quality {
	if r.Shot.Level == 0 {
		return r.Manifest.Quality
	}
	model := recipe.ModelAt(r.Manifest, r.Shot.Level)
	if levels := model.GetLevels(); len(levels) > 0 {
		return levels[r.Shot.Level].Quality
	}
	return model.GetQuality()
}
