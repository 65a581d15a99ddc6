package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	chunkBytes = 256 << 10
	// watchInterval is how often a watched job's record is read. For a running job, that
	// rises to a tenth of its age, up to slowestWatch.
	watchInterval, slowestWatch = 100 * time.Millisecond, 400 * time.Millisecond
)

var states = []string{
	voxkilnv1.StateQueued, voxkilnv1.StateRunning, voxkilnv1.StateSucceeded,
	voxkilnv1.StateFailed, voxkilnv1.StateCancelled, voxkilnv1.StateSuperseded,
}

// A sourcePart is a message of an upload or a validation.
type sourcePart interface {
	GetHeader() *voxkilnv1.SourceHeader
	GetChunk() []byte
}

// A chunkReader reads the messages after the header as a stream of bytes.
type chunkReader[P sourcePart] struct {
	next   func() (P, error)
	unread []byte
}

func (r *chunkReader[P]) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		part, err := r.next()
		if err != nil {
			return 0, err
		}
		if part.GetHeader() != nil {
			return 0, errors.New("it has a second header")
		}
		r.unread = part.GetChunk()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func receiveStream[P sourcePart](ctx context.Context, s *service, kind string, next func() (P, error)) (*voxkilnv1.Job, error) {
	first, err := next()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if first.GetHeader() == nil {
		return nil, invalid("the first message must be the header")
	}
	header := first.GetHeader()
	return s.receive(ctx, kind, header, func() (*spool, error) { return s.spool(&chunkReader[P]{next: next}) })
}

func (s *service) Upload(stream grpc.ClientStreamingServer[voxkilnv1.UploadRequest, voxkilnv1.UploadResponse]) error {
	job, err := receiveStream(stream.Context(), s, voxkilnv1.JobBake, stream.Recv)
	if err != nil {
		return err
	}
	return stream.SendAndClose(&voxkilnv1.UploadResponse{Job: job})
}

func (s *service) Validate(stream grpc.ClientStreamingServer[voxkilnv1.ValidateRequest, voxkilnv1.ValidateResponse]) error {
	job, err := receiveStream(stream.Context(), s, voxkilnv1.JobValidate, stream.Recv)
	if err != nil {
		return err
	}
	return stream.SendAndClose(&voxkilnv1.ValidateResponse{Job: job})
}

func (s *service) job(ctx context.Context, id string) (*voxkilnv1.Job, error) {
	job, err := s.Jobs.Job(ctx, id)
	return job, noJob(err, id)
}

func noJob(err error, id string) error {
	return missing(err, "there is no job %.64q: list the jobs to find its id", id)
}

func (s *service) CancelJob(ctx context.Context, request *voxkilnv1.CancelJobRequest) (*voxkilnv1.CancelJobResponse, error) {
	job, err := s.Jobs.Cancel(ctx, request.Id)
	if err != nil {
		return nil, noJob(err, request.Id)
	}
	return &voxkilnv1.CancelJobResponse{Job: job.Job}, nil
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
	jobs, next, err := s.Catalog.ListJobs(ctx, s.lenientPage(request, &problems), func(job *catalog.Job) bool {
		kind := job.Kind == request.Kind || request.Kind == "" && job.Kind != voxkilnv1.JobViews
		return kind && (request.Asset == "" || job.Asset == request.Asset) && (request.State == "" || job.State == request.State)
	})
	response := &voxkilnv1.ListJobsResponse{NextPageToken: next, Problems: problems}
	for _, job := range jobs {
		response.Jobs = append(response.Jobs, s.Jobs.Describe(ctx, job))
	}
	return response, err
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
			last, err = job, send(job)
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

func (s *service) GetManifest(ctx context.Context, request *voxkilnv1.GetManifestRequest) (*voxkilnv1.GetManifestResponse, error) {
	if err := checkID(request.Asset); err != nil {
		return nil, err
	}
	current, err := s.Catalog.Current(ctx, request.Asset)
	if err != nil {
		return nil, unpublished(err, request.Asset)
	}
	return &voxkilnv1.GetManifestResponse{Manifest: current.Manifest}, nil
}

func unpublished(err error, asset string) error {
	return missing(err, "no asset %q is published: check the id and its case, and that its job has succeeded", asset)
}

func (s *service) ListAssets(ctx context.Context, request *voxkilnv1.ListAssetsRequest) (*voxkilnv1.ListAssetsResponse, error) {
	if err := checkPrefix(request.Prefix); err != nil {
		return nil, err
	}
	var problems []*voxkilnv1.Problem
	page := s.lenientPage(request, &problems)
	page.Query = request.Query
	revisions, next, err := s.Catalog.ListAssets(ctx, request.Prefix, page, func(r *catalog.Revision) bool { return r.Input.Has(request.Tags) })
	return &voxkilnv1.ListAssetsResponse{Manifests: manifestsOf(revisions), NextPageToken: next, Problems: problems}, err
}

func (s *service) openArtifact(ctx context.Context, sha256 string) (io.ReadSeekCloser, int64, error) {
	body, size, err := s.Catalog.OpenArtifact(ctx, sha256)
	return body, size, missing(err, "there is no artifact %.80q: take its sha256 from a manifest", sha256)
}

func (s *service) Download(request *voxkilnv1.DownloadRequest, stream grpc.ServerStreamingServer[voxkilnv1.DownloadResponse]) error {
	body, size, err := s.openArtifact(stream.Context(), request.Sha256)
	if err != nil {
		return err
	}
	defer body.Close()
	left := size - int64(request.Offset)
	if left < 0 {
		return status.Errorf(codes.OutOfRange, "the offset is %d, but the artifact has %d bytes", request.Offset, size)
	}
	for _, err = body.Seek(int64(request.Offset), io.SeekStart); err == nil && left > 0; left -= chunkBytes {
		chunk := make([]byte, min(left, chunkBytes)) // gRPC may read a message after Send returns.
		if _, err = io.ReadFull(body, chunk); err == nil {
			if err := stream.Send(&voxkilnv1.DownloadResponse{Chunk: chunk}); err != nil {
				return err
			}
		}
	}
	if err != nil {
		return fmt.Errorf("%w: %w", catalog.ErrUnavailable, err)
	}
	return nil
}
