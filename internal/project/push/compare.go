package push

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/project"
	"github.com/voxkiln/voxkiln/internal/recipe"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// compare gives an asset its state, and the header of its upload.
func (p *Push) compare(ctx context.Context, a *Asset) (err error) {
	if a.parcel.Err != nil {
		return a.parcel.Err
	}
	a.Manifest, err = p.Client.Manifest(ctx, a.ID)
	if err != nil && status.Code(err) != codes.NotFound {
		return err
	}
	given, resolved, err := p.recipes.of(ctx, a.own)
	if err != nil {
		return err
	}
	last := p.journal.last(a.ID)
	tags := a.own.Tags
	if !p.Force { // Tags that were added on the service stay.
		tags = slices.Concat(tags, without(a.Manifest.GetTags(), slices.Concat(tags, last.Tags)))
	}
	a.header = &voxkilnv1.SourceHeader{Asset: a.ID, Filename: a.parcel.Filename, Recipe: given, Tags: tags, Reset_: true}
	open, err := p.openJob(ctx, last.Job)
	if err != nil {
		return err
	}
	bakedFromIt := func(m *voxkilnv1.Manifest) bool {
		return m.GetSource().GetSha256() == a.parcel.SHA256 && !m.Unbaked && proto.Equal(m.Recipe, resolved)
	}
	switch {
	case open != nil && open.SourceSha256 == a.parcel.SHA256 && sameRecipe(open.Recipe, given) && sameTags(open.Tags, tags):
		a.State = Queued
		a.Job = open
	case a.Manifest == nil:
		a.State = New
	case open != nil:
		a.State = Changed
	case bakedFromIt(a.Manifest) && sameTags(a.Manifest.Tags, tags):
		a.State = Unchanged
		p.journal.note(a.ID, entry{Revision: a.Manifest.Revision, Tags: a.own.Tags})
	case bakedFromIt(a.Manifest):
		a.State = Mistagged
	case p.Force || a.Manifest.Revision <= last.Revision:
		a.State = Changed
	default:
		return p.compareHistory(ctx, a, bakedFromIt)
	}
	return nil
}

// openJob returns a job, or nil if it has ended or there is none.
func (p *Push) openJob(ctx context.Context, id string) (*voxkilnv1.Job, error) {
	if id == "" {
		return nil, nil
	}
	job, err := p.Client.Job(ctx, id)
	if status.Code(err) == codes.NotFound || err == nil && job.Ended() {
		return nil, nil
	}
	return job, err
}

// compareHistory tells a change from a copy that is out of date: one that the service had, before someone else replaced it.
func (p *Push) compareHistory(ctx context.Context, a *Asset, bakedFromIt func(*voxkilnv1.Manifest) bool) error {
	var same uint32
	var latest *client.Revision
	for r, err := range p.Client.History(ctx, a.ID) {
		if err != nil {
			return err
		}
		if latest = r; bakedFromIt(r.Manifest) {
			same = r.Manifest.Revision
		}
	}
	a.State = Changed
	if same > 0 {
		a.State = Behind
		a.Err = fmt.Errorf("the project has revision %d of %q, and %s has replaced it: update the project, or give --force to undo that",
			same, a.ID, describe(latest))
	}
	return nil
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

// sameRecipe takes no recipe for an empty one.
func sameRecipe(a, b *voxkilnv1.Recipe) bool {
	return proto.Size(a)+proto.Size(b) == 0 || proto.Equal(a, b)
}

func sameTags(a, b []string) bool { return len(without(a, b))+len(without(b, a)) == 0 }

func without(tags, others []string) []string {
	return slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return slices.Contains(others, tag) })
}

// recipes asks the service once for each recipe of a project, which many assets may share.
type recipes struct {
	push     *Push
	profiles recipe.Profiles
	answers  sync.Map
}

// of returns the recipe to send for an asset, and what the service makes of that.
func (r *recipes) of(ctx context.Context, a *project.Asset) (given, resolved *voxkilnv1.Recipe, err error) {
	var theirs []string
	for _, profile := range r.push.Service.Profiles {
		theirs = append(theirs, profile.GetProfile())
	}
	given, err = r.profiles.Portable(a.Given, theirs)
	if err != nil {
		return nil, nil, err
	}
	ask := sync.OnceValues(func() (*voxkilnv1.Recipe, error) { return r.push.Client.ResolveRecipe(ctx, given) })
	answer, _ := r.answers.LoadOrStore(a.Recipe, ask)
	resolved, err = answer.(func() (*voxkilnv1.Recipe, error))()
	return given, resolved, err
}
