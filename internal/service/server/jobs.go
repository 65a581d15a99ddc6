package server

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// watchInterval is how often a watched job's record is read. For a running job, that
// rises to a tenth of its age, up to slowestWatch.
const watchInterval, slowestWatch = 100 * time.Millisecond, 400 * time.Millisecond

var states = []string{
	voxkilnv1.StateQueued, voxkilnv1.StateRunning, voxkilnv1.StateSucceeded,
	voxkilnv1.StateFailed, voxkilnv1.StateCancelled, voxkilnv1.StateSuperseded,
}

func (s *service) job(ctx context.Context, id string) (*voxkilnv1.Job, error) {
	job, err := s.ownJob(ctx, id)
	if err != nil {
		return nil, noJob(err, id)
	}
	return s.describe(ctx, job), nil
}

func noJob(err error, id string) error {
	return missing(err, "there is no job %.64q: list the jobs to find its id", id)
}

func (s *service) GetJob(ctx context.Context, request *voxkilnv1.GetJobRequest) (*voxkilnv1.GetJobResponse, error) {
	job, err := s.job(ctx, request.Id)
	return &voxkilnv1.GetJobResponse{Job: job}, err
}

func (s *service) ListJobs(ctx context.Context, request *voxkilnv1.ListJobsRequest) (*voxkilnv1.ListJobsResponse, error) {
	if request.State != "" && !slices.Contains(states, request.State) {
		return nil, invalid("there is no state %.64q: use one of %s", request.State, strings.Join(states, ", "))
	}
	var problems []*voxkilnv1.Problem
	list := s.Catalog.ListJobsButViews
	if request.Kind == voxkilnv1.JobViews {
		list = s.Catalog.ListJobs
	}
	jobs, next, err := list(ctx, s.lenientPage(request, &problems), func(job *catalog.Job) bool {
		kind := job.Kind == request.Kind || request.Kind == ""
		return kind && (request.Asset == "" || job.Asset == request.Asset) && (request.State == "" || job.State == request.State)
	})
	response := &voxkilnv1.ListJobsResponse{NextPageToken: next, Problems: problems}
	for _, job := range jobs {
		response.Jobs = append(response.Jobs, s.describe(ctx, job))
	}
	return response, err
}

// jobToChange returns a job that the caller may cancel or retry.
func (s *service) jobToChange(ctx context.Context, id string) (*catalog.Job, error) {
	job, err := s.ownJob(ctx, id)
	if err != nil {
		return nil, err
	}
	return job, s.authoriseJob(ctx, job)
}

func (s *service) CancelJob(ctx context.Context, request *voxkilnv1.CancelJobRequest) (*voxkilnv1.CancelJobResponse, error) {
	job, err := s.jobToChange(ctx, request.Id)
	if err == nil {
		s.Logger.Info("job asked to stop", "job", job.Id, "asset", job.Asset, by(ctx))
		job, err = s.Jobs.Cancel(ctx, request.Id)
	}
	if err != nil {
		return nil, noJob(err, request.Id)
	}
	return &voxkilnv1.CancelJobResponse{Job: s.describe(ctx, job)}, nil
}

func (s *service) RetryJob(ctx context.Context, request *voxkilnv1.RetryJobRequest) (*voxkilnv1.RetryJobResponse, error) {
	ended, err := s.jobToChange(ctx, request.Id)
	switch {
	case err != nil:
		return nil, noJob(err, request.Id)
	case ended.Lost():
		return nil, invalid("the record of job %s was damaged: upload its source again", ended.Id)
	case ended.Batch != "" || ended.Kind == voxkilnv1.JobViews:
		return nil, invalid("job %s is not an upload's: re-export the asset, or ask for its views, again", ended.Id)
	case ended.State != voxkilnv1.StateFailed && ended.State != voxkilnv1.StateCancelled:
		return nil, invalid("job %s is %s: only one that failed or was cancelled can be retried", ended.Id, ended.State)
	}
	resolved, err := s.resolve(ctx, ended.Input.Recipe)
	if err != nil {
		return nil, err
	}
	if err := s.Jobs.CheckRoom(ctx, ended.Kind, "", s.OpenJobs); err != nil {
		return nil, err
	}
	job, err := s.Jobs.Retry(ctx, ended, resolved)
	if late, ok := errors.AsType[*catalog.SupersededError](err); ok {
		return nil, status.Errorf(codes.Aborted, "job %s is out of date, as %v: upload its source again to publish it", ended.Id, late)
	}
	return &voxkilnv1.RetryJobResponse{Job: job}, missing(err, "the source of job %s has been collected: upload it again", ended.Id)
}

func (s *service) WatchJob(request *voxkilnv1.WatchJobRequest, stream grpc.ServerStreamingServer[voxkilnv1.WatchJobResponse]) error {
	return s.watch(stream.Context(), request.Id, func(job *voxkilnv1.Job) error {
		return stream.Send(&voxkilnv1.WatchJobResponse{Job: job})
	})
}

// watch sends a job now and at each change, until it ends.
func (s *service) watch(ctx context.Context, id string, send func(*voxkilnv1.Job) error) error {
	var last *voxkilnv1.Job
	for {
		job, err := s.job(ctx, id)
		if err == nil && !proto.Equal(job, last) {
			last = job
			err = send(job)
		}
		if err != nil || job.Ended() {
			return err
		}
		pause := watchInterval
		if job.State == voxkilnv1.StateRunning {
			pause = min(max(pause, time.Since(job.CreateTime.AsTime())/10), slowestWatch)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return status.FromContextError(ctx.Err()).Err()
		case <-s.stopping:
			return status.Error(codes.Unavailable, "the server is stopping, and the job is safe: watch it again")
		}
	}
}
