package prepare

import (
	"context"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/geom/keyframes"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// The keyframe tolerance that the user did not set starts at usualTolerance of the
// model's diagonal, and doubles up to widestTolerance while the clips take over half of the byte budget.
const usualTolerance, widestTolerance = 0.0002, 0.0065

// ThinClips returns a copy of a scene without the keyframes that make no difference, or the scene itself if that saves nothing.
func ThinClips(ctx context.Context, source *scene.Scene, settings *voxkilnv1.Recipe) (*scene.Scene, fault.Findings, error) {
	size := keyframes.Size(source)
	tolerance, fixed := usualTolerance*size, settings.KeyframeTolerance != nil
	if fixed {
		tolerance = settings.GetKeyframeTolerance()
	}
	thinned := func() *scene.Scene {
		s := source.Clone()
		keyframes.Thin(s, tolerance)
		return s
	}
	s, kind := thinned(), fault.KeyframesDropped
	for !fixed && s.ClipBytes() > int(settings.GetMaxBytes())/2 && 2*tolerance < widestTolerance*size && ctx.Err() == nil {
		tolerance *= 2
		s, kind = thinned(), fault.ToleranceWidened
	}
	// Channels that lose different keyframes no longer share their times, which can cost more than it saves.
	before, after := keyframeCount(source), keyframeCount(s)
	if after >= before || s.ClipBytes() >= source.ClipBytes() {
		return source, nil, ctx.Err()
	}
	var findings fault.Findings
	findings.Add(kind, "%s of the %s keyframes were dropped, which moves no point by over %.2g m",
		figures.Count(before-after), figures.Count(before), tolerance)
	return s, findings, ctx.Err()
}

func keyframeCount(s *scene.Scene) (count int) {
	for _, clip := range s.Clips {
		for _, c := range clip.Channels {
			count += len(c.Sampler.Times)
		}
	}
	return count
}
