package pipeline

import (
	"context"
	"hash/maphash"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/geom/keyframes"
	"github.com/voxkiln/voxkiln/internal/scene"
)

// The keyframe tolerance that the user did not set starts at usualTolerance of the
// model's diagonal, and doubles up to widestTolerance while the clips take over half of the byte budget.
const usualTolerance, widestTolerance = 0.0002, 0.0065

// thinClips drops the keyframes that make no difference.
func (j *job) thinClips(ctx context.Context) error {
	source, size := j.scene, keyframes.Size(j.scene)
	tolerance, fixed := usualTolerance*size, j.recipe.KeyframeTolerance != nil
	if fixed {
		tolerance = j.recipe.GetKeyframeTolerance()
	}
	thinned := func() *scene.Scene {
		s := source.Clone()
		keyframes.Thin(s, tolerance)
		return s
	}
	s, note := thinned(), fault.KeyframesDropped
	for !fixed && clipBytes(s) > int(j.recipe.GetMaxBytes())/2 && 2*tolerance < widestTolerance*size && ctx.Err() == nil {
		tolerance *= 2
		s, note = thinned(), fault.ToleranceWidened
	}
	// Channels that lose different keyframes no longer share their times, which can cost more than it saves.
	if before, after := keyframeCount(source), keyframeCount(s); after < before && clipBytes(s) < clipBytes(source) {
		j.scene, j.unthinned = s, source
		j.findings.Add(note, "%s of the %s keyframes were dropped, which moves no point by over %.2g m", comma(before-after), comma(before), tolerance)
	}
	return ctx.Err()
}

func keyframeCount(s *scene.Scene) (count int) {
	for _, clip := range s.Clips {
		for _, c := range clip.Channels {
			count += len(c.Sampler.Times)
		}
	}
	return count
}

// clipBytes estimates what the clips add to a GLB, which stores equal lists of numbers once.
func clipBytes(s *scene.Scene) (total int) {
	const channelText, accessorText = 90, 95
	seed, stored := maphash.MakeSeed(), map[uint64]bool{}
	for _, clip := range s.Clips {
		for _, c := range clip.Channels {
			total += channelText
			for _, numbers := range [][]float32{c.Sampler.Times, c.Sampler.Values} {
				var sum maphash.Hash
				sum.SetSeed(seed)
				for _, x := range numbers {
					maphash.WriteComparable(&sum, x)
				}
				if key := sum.Sum64(); !stored[key] {
					stored[key], total = true, total+accessorText+4*len(numbers)
				}
			}
		}
	}
	return total
}
