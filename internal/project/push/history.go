package push

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/client"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A likeness says whether two revisions agree in something that a project gives.
type likeness func(a, b *voxkilnv1.Manifest) bool

func sameSource(a, b *voxkilnv1.Manifest) bool {
	return a.GetSource().GetSha256() == b.GetSource().GetSha256()
}

func sameSettings(a, b *voxkilnv1.Manifest) bool {
	return a.GetUnbaked() == b.GetUnbaked() && proto.Equal(a.GetRecipe(), b.GetRecipe())
}

func sameBake(a, b *voxkilnv1.Manifest) bool { return sameSource(a, b) && sameSettings(a, b) }

// A history holds an asset's kept revisions, the oldest first.
type history []*client.Revision

func (p *Push) history(ctx context.Context, id string) (h history, _ error) {
	for r, err := range p.Client.History(ctx, id) {
		if status.Code(err) == codes.NotFound {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		h = append(h, r)
	}
	return h, nil
}

// last returns the latest revision that passes a test, or nil.
func (h history) last(test func(*voxkilnv1.Manifest) bool) *voxkilnv1.Manifest {
	for _, r := range slices.Backward(h) {
		if test(r.Manifest) {
			return r.Manifest
		}
	}
	return nil
}

// compareHistory tells a change from a copy that is out of date: one whose source or settings the service had,
// before someone else replaced them. The two are judged apart, so that a new setting brings back no old model.
func (p *Push) compareHistory(ctx context.Context, a *Asset, wanted *voxkilnv1.Manifest, known entry) error {
	h, err := p.history(ctx, a.ID)
	if err != nil || len(h) == 0 {
		return err
	}
	lastLike := func(same likeness) *voxkilnv1.Manifest {
		return h.last(func(m *voxkilnv1.Manifest) bool { return same(m, wanted) })
	}
	if a.Manifest == nil {
		if lastLike(sameSource) != nil {
			a.fallBehind("%q was deleted from the service: remove it from the project, or restore it with 'voxkiln rollback'", a.ID)
		}
		return nil
	}
	latest := h[len(h)-1]
	own := h.last(func(m *voxkilnv1.Manifest) bool { return known.owns(m.Revision) })
	isStale := func(same likeness) bool {
		changesOwn := func(m *voxkilnv1.Manifest) bool { return m.Revision > own.GetRevision() && !same(m, own) }
		othersChangedIt := own == nil || h.last(changesOwn) != nil
		return othersChangedIt && !same(wanted, latest.Manifest) && lastLike(same) != nil
	}
	const replaced = "the project has %srevision %d of %q, and %s has replaced %s: update the project, or give --force to undo that"
	switch {
	case isStale(sameBake) && (isStale(sameSource) || isStale(sameSettings)):
		a.fallBehind(replaced, "", lastLike(sameBake).Revision, a.ID, describe(latest), "it")
	case isStale(sameSource):
		a.fallBehind(replaced, "the source of ", lastLike(sameSource).Revision, a.ID, describe(latest), "it")
	case isStale(sameSettings):
		a.fallBehind(replaced, "the settings of ", lastLike(sameSettings).Revision, a.ID, describe(latest), "them")
	default:
		a.Replaces = describe(latest)
	}
	return nil
}

func (a *Asset) fallBehind(format string, args ...any) {
	a.State = Behind
	a.Err = fmt.Errorf(format, args...)
}

func describe(r *client.Revision) string {
	var details []string
	if by := r.Publication.GetCreatedBy(); by != "" {
		details = append(details, "by "+by)
	}
	if at := r.Publication.GetPublishTime(); at != nil {
		details = append(details, "on "+at.AsTime().Local().Format(time.DateOnly))
	}
	text := fmt.Sprint("revision ", r.Manifest.Revision)
	if len(details) > 0 {
		text += " (" + strings.Join(details, ", ") + ")"
	}
	return text
}
