// Package push brings a service's assets up to date with a project's sources.
//
// What has changed is found from the service's manifests, so any clone of the project can push.
package push

import (
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/project"
	"github.com/voxkiln/voxkiln/internal/project/build"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A State is how far an asset has come.
type State string

// The states of an asset. One that is behind was replaced or deleted on the service. One that is mistagged differs only in its tags.
const (
	Unchanged State = "unchanged"
	Behind    State = "behind"
	New       State = "new"
	Changed   State = "changed"
	Mistagged State = "mistagged"
	Retagged  State = "retagged"
	Queued    State = "queued"
	Published State = "published"
	Failed    State = "failed"
)

// An Asset is one model's part in a push.
type Asset struct {
	// ID is the service's, and Path is the model's under the sources.
	ID, Path string
	State    State
	// Manifest is what the service publishes, or nil.
	Manifest *voxkilnv1.Manifest
	// Job is its bake, once there is one.
	Job *voxkilnv1.Job
	// Sent says that its source was sent, as the service lacked it.
	Sent bool
	// Replaces describes the revision that a change takes the place of, if that came from elsewhere.
	Replaces string
	// OtherProfile names its profile if the service has other settings under that name, so that its bake is not the build's.
	OtherProfile string
	// Err is why it is behind, or has failed.
	Err error

	own    *project.Asset
	parcel build.Parcel
	header *voxkilnv1.SourceHeader
}

// A Push is one project's changes to one service.
type Push struct {
	Client *client.Client
	// Service is the answer to GetService, and Address tells that service from others that the project is pushed to.
	Service *voxkilnv1.GetServiceResponse
	Address string
	// Prefix starts every id.
	Prefix string
	// Force makes the service's assets the project's, whatever others have done to them.
	Force bool
	// Send uploads a model, with the files that it and its recipe name.
	Send func(ctx context.Context, a *project.Asset, header *voxkilnv1.SourceHeader) (*voxkilnv1.Job, error)
	// Waiting, unless it is nil, is called before waiting for a build of the project to end.
	Waiting func()

	journal *journal
	recipes recipes
}

// Compare finds the state of each asset of a plan, and changes nothing on the service.
func (p *Push) Compare(ctx context.Context, from *project.Project, plan *project.Plan) ([]*Asset, error) {
	parcels, err := build.Parcels(ctx, from, plan.Assets, p.Waiting)
	if err != nil {
		return nil, err
	}
	p.journal = openJournal(from, p.Address)
	p.recipes = recipes{push: p, profiles: from.Profiles}
	assets := make([]*Asset, len(plan.Assets))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, own := range plan.Assets {
		a := &Asset{ID: p.Prefix + own.ID, Path: own.Path, own: own, parcel: parcels[i]}
		assets[i] = a
		group.Go(func() error { return a.settle(p.compare(ctx, a)) })
	}
	return assets, group.Wait()
}

// settle makes an error the asset's own, unless every other asset would meet it too.
func (a *Asset) settle(err error) error {
	code := status.Code(err)
	if code == codes.Unavailable || code == codes.Unauthenticated || code == codes.ResourceExhausted || errors.Is(err, context.Canceled) {
		return err
	}
	if err != nil {
		a.State = Failed
		a.Err = err
	}
	return nil
}

// Start does what an asset's state asks for: it edits its tags, or queues its bake.
func (p *Push) Start(ctx context.Context, a *Asset) error {
	switch a.State {
	case Mistagged:
		return a.settle(p.retag(ctx, a))
	case New, Changed:
		return a.settle(p.queue(ctx, a))
	}
	return nil
}

func (p *Push) retag(ctx context.Context, a *Asset) error {
	retagged, err := p.Client.TagAsset(ctx, &voxkilnv1.TagAssetRequest{
		Asset:  a.ID,
		Add:    without(a.header.Tags, a.Manifest.Tags),
		Remove: without(a.Manifest.Tags, a.header.Tags),
	})
	if err != nil {
		return err
	}
	a.Manifest = retagged
	a.State = Retagged
	p.journal.note(a.ID, entry{Revision: retagged.Revision, Tags: a.own.Tags})
	return nil
}

func (p *Push) queue(ctx context.Context, a *Asset) (err error) {
	stored := proto.CloneOf(a.header)
	stored.StoredSource = a.parcel.SHA256
	a.Job, err = p.Client.Submit(ctx, stored, io.NewSectionReader(strings.NewReader(""), 0, 0), nil)
	if status.Code(err) == codes.NotFound {
		a.header.Sha256 = a.parcel.SHA256 // The source is then not hashed again, and is refused if it has changed since.
		a.Job, err = p.Send(ctx, a.own, a.header)
		a.Sent = err == nil
	}
	if status.Code(err) == codes.Aborted {
		if a.Job, err = p.sameUpload(ctx, a); a.Job == nil && err == nil {
			a.fallBehind("another change of %q has reached the service first: push again once that is published, or give --force", a.ID)
			return nil
		}
	}
	if err != nil {
		return err
	}
	a.State = Queued
	p.journal.note(a.ID, p.journal.last(a.ID).with(a.Job, a.own.Tags))
	return nil
}

// sameUpload returns the job of the upload that got in before an asset's, if it bakes the same, or else nil.
func (p *Push) sameUpload(ctx context.Context, a *Asset) (*voxkilnv1.Job, error) {
	for job, err := range p.Client.Jobs(ctx, &voxkilnv1.ListJobsRequest{Asset: a.ID, Kind: voxkilnv1.JobBake, PageSize: 1}) {
		if err != nil || job.Revision > a.Manifest.GetRevision() && a.isBakedBy(job) {
			return job, err
		}
		break
	}
	return nil, nil
}

// Await follows an asset's bake to its end, if it has one.
func (p *Push) Await(ctx context.Context, a *Asset) error {
	if a.State != Queued {
		return nil
	}
	ended, err := p.Client.Wait(ctx, a.Job.Id)
	if err != nil {
		return a.settle(err)
	}
	a.Job = ended
	if ended.Failure != nil {
		return a.settle(ended.Failure)
	}
	a.Manifest = ended.Manifest
	a.State = Published
	p.journal.note(a.ID, entry{Revision: ended.Revision, Tags: a.own.Tags})
	return nil
}

// Save records what has been pushed, for the next push from this folder.
func (p *Push) Save() error { return p.journal.save() }
