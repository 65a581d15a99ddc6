package push

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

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
	if !p.Force && open == nil { // What is compared here may be replaced before the upload arrives, or by one that is queued.
		a.header.ExpectedRevision = new(a.Manifest.GetRevision())
	}
	a.OtherProfile = otherProfile(a.own.Recipe, resolved)
	wanted := &voxkilnv1.Manifest{Source: &voxkilnv1.Source{Sha256: a.parcel.SHA256}, Recipe: resolved}
	switch {
	case open != nil && a.isBakedBy(open):
		a.State = Queued
		a.Job = open
	case a.Manifest == nil:
		a.State = New
	case open != nil || !sameBake(a.Manifest, wanted):
		a.State = Changed
	case sameTags(a.Manifest.Tags, tags):
		a.State = Unchanged
		p.journal.note(a.ID, entry{Revision: a.Manifest.Revision, Tags: a.own.Tags})
	default:
		a.State = Mistagged
	}
	if a.State != New && a.State != Changed || p.Force || last.owns(a.Manifest.GetRevision()) {
		return nil
	}
	return p.compareHistory(ctx, a, wanted, last)
}

func (a *Asset) isBakedBy(job *voxkilnv1.Job) bool {
	return job.SourceSha256 == a.parcel.SHA256 && sameRecipe(job.Recipe, a.header.Recipe) && sameTags(job.Tags, a.header.Tags)
}

// otherProfile returns the name of a recipe's profile if the service makes other settings of it than the project does, or else "".
func otherProfile(ours, theirs *voxkilnv1.Recipe) string {
	renamed := proto.CloneOf(theirs)
	renamed.Profile = ours.Profile
	if proto.Equal(ours, renamed) {
		return ""
	}
	return theirs.GetProfile()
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
	if status.Code(err) == codes.PermissionDenied {
		err = fmt.Errorf("by the service's profiles, %w", err)
	}
	return given, resolved, err
}
