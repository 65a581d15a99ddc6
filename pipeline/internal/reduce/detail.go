package reduce

import (
	"context"
	"math"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// leastFactor times the faces wanted must be left of the detail once what is hidden has gone.
const leastFactor = 3

// MostDetail returns about the most faces that a recipe's drafts start from, however many the source has.
func MostDetail(settings *voxkilnv1.Recipe) int {
	return effortOf(settings).detailFor(int(settings.GetMaxFaces()))
}

// prepareDetail makes a detail from which that many faces can be had, unless there is one.
func (s *search) prepareDetail(ctx context.Context, faces int) error {
	if s.detail != nil && faces <= s.detail.faces {
		return nil
	}
	// What turns out to be hidden has had its share of the faces, so the rest may need a finer start.
	for enough := effortOf(s.settings).detailFor(faces); ; enough *= 4 {
		if err := s.makeDetail(ctx, faces, enough); err != nil || faces <= s.detail.faces {
			return err
		}
	}
}

// makeDetail takes the source down to about enough faces, if it has far more, and weighs what is hidden.
func (s *search) makeDetail(ctx context.Context, faces, enough int) error {
	d := (&draft{Scene: s.scene}).clone(math.MaxInt, "")
	s.detail = d
	if 2*s.census.free > 3*enough {
		if err := s.coarsen(ctx, d, faces, enough); err != nil {
			return err
		}
	}
	coarsened := d.Faces() < s.scene.Faces()
	if !s.settings.GetKeepHidden() {
		if err := s.weighHidden(ctx, d); err != nil {
			return err
		}
	}
	if err := s.findEdges(ctx, d); err != nil {
		return err
	}
	if coarsened {
		d.faces = min(2*enough/effortOf(s.settings).detailFactor, takeCensus(d.Instances()).free/leastFactor) + s.census.reserved(1)
	}
	return nil
}

// coarsen guards the parts as for twice the faces, since drafts of that many will start from it too.
func (s *search) coarsen(ctx context.Context, d *draft, faces, enough int) error {
	defer s.stage.Time("coarsen")()
	guard{faces: 2 * max(faces, int(s.settings.GetTargetFaces()))}.apply(d)
	opt := s.decimation(enough)
	opt.Rough = true
	err := s.decimate(ctx, d, opt)
	for _, m := range d.Meshes() {
		for _, p := range m.Primitives {
			p.DropAttributes(isGuidance)
		}
	}
	return err
}
