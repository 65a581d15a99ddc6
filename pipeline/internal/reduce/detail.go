package reduce

import (
	"context"
	"math"
)

const (
	// A source of far more than leastDetail faces, and than detailFactor times the
	// faces wanted, is first reduced to that, for every later attempt to start from.
	leastDetail, detailFactor = 48_000, 8
	// leastFactor times the faces wanted must be left of that once what is hidden has gone.
	leastFactor = 3
)

// prepareDetail makes a r.detail from which that many faces can be had, unless there is one.
func (r *reducer) prepareDetail(ctx context.Context, faces int) error {
	if r.detail != nil && faces <= r.detail.faces {
		return nil
	}
	// What turns out to be hidden has had its share of the faces, so the rest may need a finer start.
	for enough := max(leastDetail, detailFactor*faces); ; enough *= 4 {
		if err := r.makeDetail(ctx, enough); err != nil || faces <= r.detail.faces {
			return err
		}
	}
}

// makeDetail takes the source down to about that many faces, if it has far more, and weighs what is hidden.
func (r *reducer) makeDetail(ctx context.Context, enough int) error {
	d, source := (&draft{Scene: r.scene}).clone(math.MaxInt, ""), r.scene.Faces()
	r.detail = d
	if 2*source > 3*enough {
		opt := r.decimation(enough)
		opt.Rough = true
		end := r.stage.Time("coarsen")
		err := d.decimate(ctx, opt)
		end()
		if err != nil {
			return err
		}
	}
	coarsened := d.Scene.Faces() < source
	if !r.settings.GetKeepHidden() {
		defer r.stage.Time("hidden")()
		if err := r.weighHidden(d); err != nil {
			return err
		}
	}
	if coarsened {
		d.faces = min(2*enough/detailFactor, d.Scene.Faces()/leastFactor)
	}
	return nil
}
