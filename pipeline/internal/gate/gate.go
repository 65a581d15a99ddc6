// Package gate decides whether a result is damaged, by comparing it with its source: in
// pictures from outside, and part by part, hidden or not, each at its own size.
package gate

import (
	"context"
	"sync"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/quality"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	"github.com/voxkiln/voxkiln/pipeline/internal/join"
	"github.com/voxkiln/voxkiln/pipeline/internal/parts"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A Reference is a source as the gate sees it. Its pictures are drawn, and its parts measured, when they are first needed.
type Reference struct {
	source   *scene.Scene
	settings *voxkilnv1.Recipe
	rest     *quality.Reference
	posed    []posedReference
	parts    func() (*survey, error)
}

type posedReference struct {
	pose scene.Pose
	*quality.Reference
}

// Survey returns the reference for a prepared source that has all its keyframes. It serves for as long as ctx lasts.
func Survey(ctx context.Context, source *scene.Scene, settings *voxkilnv1.Recipe, images *shade.Images) (*Reference, error) {
	displayed := source.Displayed()
	model, err := shade.NewInstanced(displayed.Shown(), images)
	if err != nil {
		return nil, err
	}
	r := &Reference{source: source, settings: settings, rest: quality.NewReference(model)}
	for _, pose := range quality.Poses(displayed) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		model, err := shade.NewInstanced(displayed.Posed(pose).Shown(), images)
		if err != nil {
			return nil, err
		}
		r.posed = append(r.posed, posedReference{pose, quality.NewReference(model)})
	}
	r.parts = sync.OnceValues(func() (*survey, error) {
		return surveyParts(ctx, source.Grown(), model, settings.GetRemoveHidden(), images)
	})
	return r, nil
}

// Model returns the source at rest.
func (r *Reference) Model() *shade.Model { return r.rest.Model() }

// Prefetch does ahead of Judge what needs only the source, on one thread. It changes no result.
func (r *Reference) Prefetch(ctx context.Context) {
	r.rest.Prepare(ctx)
	if ctx.Err() == nil {
		_, _ = r.parts() // Judge gets the same error.
	}
}

// A Standard says how closely a result is held to its source.
type Standard struct {
	// Faces is how many it was to have. The more, the more small pieces it must keep.
	Faces int
	// Stretch is how many it may have instead, rather than lose pieces that an artist has repeated.
	Stretch int
	// Level is set for a level of detail, which is seen from further away.
	Level bool
	// Joined, if set, says which faces of the result each part became. Each is then held to its own faces, and no neighbour's.
	Joined *join.Ledger
	// Merged is set for a joined file whose ledger is not known. A part may then be anywhere in it.
	Merged bool
}

// A Verdict is what the gate found.
type Verdict struct {
	*voxkilnv1.Quality
	// ErrorMetres is the greatest distance between the visible surfaces, in any pose.
	ErrorMetres float64
	// Model is the result at rest.
	Model *shade.Model
	Parts []*voxkilnv1.MeshPart
	// Weak lists the source's primitives that more faces of their own might mend. It is empty if the pictures show damage too.
	Weak []Weakness
	// WantsFaces is set if only more faces in all can mend it.
	WantsFaces bool
	// Findings are about the parts that are gone and may be.
	Findings fault.Findings

	limits limits
	// blamed names the part behind each of the checks that are about parts.
	blamed map[string]string
	// lostPart is set if the first of the Losses is a whole part.
	lostPart bool
}

func newVerdict(settings *voxkilnv1.Recipe, standard Standard) *Verdict {
	return &Verdict{Quality: &voxkilnv1.Quality{}, limits: limitsFor(settings, standard), blamed: map[string]string{}}
}

// A Weakness is a primitive that has lost its shape, or only some of whose shells or whose crowd have.
// One that is gone has both of the first two.
type Weakness struct {
	parts.Place
	Shells, Crowd bool
}

// Judge compares a scene, which it may change, with the source.
func (r *Reference) Judge(ctx context.Context, s *scene.Scene, standard Standard) (*Verdict, error) {
	images := budget.Images(ctx, s, r.settings)
	if err := parts.Recognise(s, r.settings.Rules, images); err != nil {
		return nil, err
	}
	s.Origin = r.source.Origin
	v := newVerdict(r.settings, standard)
	if err := r.judgePictures(ctx, v, s.Displayed(), images); err != nil {
		return nil, err
	}
	source, err := r.parts()
	if err != nil {
		return nil, err
	}
	looksSound := v.Passed
	if err := source.judge(ctx, v, s.Grown(), standard, images); err != nil {
		return nil, err
	}
	v.lose(lostClips(r.source, s)...)
	v.lose(lostFittings(r.source, s)...)
	v.Passed = v.Damage() == nil
	if !looksSound {
		v.Weak = nil
	}
	return v, nil
}

// judgePictures compares at rest and in each pose.
func (r *Reference) judgePictures(ctx context.Context, v *Verdict, s *scene.Scene, images *shade.Images) (err error) {
	v.Model, err = shade.NewInstanced(s.Shown(), images)
	if err != nil {
		return err
	}
	v.Quality, err = r.rest.Compare(ctx, v.Model)
	if err != nil {
		return err
	}
	v.Passed = v.Damage() == nil
	v.ErrorMetres = r.rest.Metres(v.MaxGapPercent)
	widest := -1.0
	for _, reference := range r.posed {
		model, err := shade.NewInstanced(s.Posed(reference.pose).Shown(), images)
		if err != nil {
			return err
		}
		posed, err := reference.Compare(ctx, model)
		if err != nil {
			return err
		}
		v.ErrorMetres = max(v.ErrorMetres, reference.Metres(posed.MaxGapPercent))
		quality.Include(v.Quality, posed, reference.pose)
		if v.DamagedPose == nil && posed.MaxGapPercent > widest {
			widest = posed.MaxGapPercent
			v.WorstPose = quality.Describe(reference.pose)
		}
		if v.Passed && v.Damage() != nil {
			v.Passed = false
			v.DamagedPose = new(reference.pose.String())
			v.WorstPose = quality.Describe(reference.pose)
		}
	}
	return nil
}
