package pipeline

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

// prepareDetail makes a j.detail from which that many faces can be had, unless there is one.
func (j *job) prepareDetail(ctx context.Context, faces int) error {
	if j.detail != nil && faces <= j.detail.faces {
		return nil
	}
	// What turns out to be hidden has had its share of the faces, so the rest may need a finer start.
	for enough := max(leastDetail, detailFactor*faces); ; enough *= 4 {
		if err := j.makeDetail(ctx, enough); err != nil || faces <= j.detail.faces {
			return err
		}
	}
}

// makeDetail takes the source down to about that many faces, if it has far more, and weighs what is hidden.
func (j *job) makeDetail(ctx context.Context, enough int) error {
	d, source := (&draft{Scene: j.scene}).clone(math.MaxInt, ""), drawnTriangles(j.scene)
	if j.detail = d; 2*source > 3*enough {
		opt := j.decimation(enough)
		opt.Rough = true
		end := j.timed("coarsen")
		err := d.decimate(ctx, opt)
		if end(); err != nil {
			return err
		}
	}
	coarsened := drawnTriangles(d.Scene) < source
	if !j.recipe.GetKeepHidden() {
		defer j.timed("hidden")()
		if err := j.weighHidden(d); err != nil {
			return err
		}
	}
	if coarsened {
		d.faces = min(2*enough/detailFactor, drawnTriangles(d.Scene)/leastFactor)
	}
	return nil
}
