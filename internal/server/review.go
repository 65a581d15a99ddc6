package server

import (
	"context"

	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func (s *service) GetService(ctx context.Context, _ *voxkilnv1.GetServiceRequest) (*voxkilnv1.GetServiceResponse, error) {
	response := &voxkilnv1.GetServiceResponse{Role: callerOf(ctx).role.String(), TokensRequired: len(s.Tokens) > 0, PipelineVersion: pipeline.Version}
	for _, name := range s.Profiles.Names() {
		profile, err := s.Profiles.Resolve(&voxkilnv1.Recipe{Profile: &name})
		if err != nil {
			return nil, err
		}
		response.Profiles = append(response.Profiles, profile)
	}
	return response, nil
}

func (s *service) RenderViews(ctx context.Context, request *voxkilnv1.RenderViewsRequest) (*voxkilnv1.RenderViewsResponse, error) {
	if err := checkID(request.Asset); err != nil {
		return nil, err
	}
	job, err := s.Jobs.Views(ctx, request.Asset, s.OpenJobs)
	return &voxkilnv1.RenderViewsResponse{Job: job}, unpublished(err, request.Asset)
}

func (s *service) RetryJob(ctx context.Context, request *voxkilnv1.RetryJobRequest) (*voxkilnv1.RetryJobResponse, error) {
	ended, err := s.Catalog.Job(ctx, request.Id)
	switch {
	case err != nil:
		return nil, noJob(err, request.Id)
	case ended.Batch != "" || ended.Kind == voxkilnv1.JobViews:
		return nil, invalid("job %s is not an upload's: re-export the asset, or ask for its views, again", ended.Id)
	case ended.State != voxkilnv1.StateFailed && ended.State != voxkilnv1.StateCancelled:
		return nil, invalid("job %s is %s: only one that failed or was cancelled can be retried", ended.Id, ended.State)
	}
	resolved, err := s.check(ctx, ended.Kind, &voxkilnv1.SourceHeader{Asset: ended.Asset, Recipe: ended.Input.Recipe})
	if err != nil {
		return nil, err
	}
	if err := s.Jobs.CheckRoom(ctx, ended.Kind, "", s.OpenJobs); err != nil {
		return nil, err
	}
	job, err := s.Jobs.Retry(ctx, ended, resolved)
	return &voxkilnv1.RetryJobResponse{Job: job}, missing(err, "the source of job %s has been collected: upload it again", ended.Id)
}
