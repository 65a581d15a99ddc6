package client

import (
	"context"
	"errors"
	"io"
	"iter"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Job returns a job as it is now.
func (c *Client) Job(ctx context.Context, id string) (*voxkilnv1.Job, error) {
	response, err := c.service.GetJob(ctx, &voxkilnv1.GetJobRequest{Id: id})
	return response.GetJob(), err
}

// CancelJob ends a job, unless it has ended or is publishing, and returns it either way.
func (c *Client) CancelJob(ctx context.Context, id string) (*voxkilnv1.Job, error) {
	response, err := c.service.CancelJob(ctx, &voxkilnv1.CancelJobRequest{Id: id})
	return response.GetJob(), err
}

// Jobs yields the jobs that filter selects, newest first, and fetches pages as
// they are needed. A nil filter selects all. An error ends the sequence.
func (c *Client) Jobs(ctx context.Context, filter *voxkilnv1.ListJobsRequest) iter.Seq2[*voxkilnv1.Job, error] {
	return listing(filter.GetPageToken(), func(token string) ([]*voxkilnv1.Job, listingPage, error) {
		request := &voxkilnv1.ListJobsRequest{}
		proto.Merge(request, filter)
		request.PageToken = token
		response, err := c.service.ListJobs(ctx, request)
		return response.GetJobs(), response, err
	})
}

// Watch yields a job now and at each change, until it has ended or an error
// ends the sequence. If the stream drops, Watch reconnects for the time that
// [WithReconnectTime] sets. A client that has never reached its server fails at once.
func (c *Client) Watch(ctx context.Context, id string) iter.Seq2[*voxkilnv1.Job, error] {
	return func(yield func(*voxkilnv1.Job, error) bool) {
		var last *voxkilnv1.Job
		var down outage
		for {
			err := c.watchOnce(ctx, id, func(job *voxkilnv1.Job) bool {
				down = outage{}
				if proto.Equal(job, last) {
					return true // A reopened stream repeats the job.
				}
				last = proto.CloneOf(job)
				return yield(job, nil) && !last.Ended()
			})
			if err == nil {
				return
			}
			if err := c.await(ctx, &down, err); err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

// watchOnce reads one stream for as long as more returns true.
func (c *Client) watchOnce(ctx context.Context, id string, more func(*voxkilnv1.Job) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.service.WatchJob(ctx, &voxkilnv1.WatchJobRequest{Id: id})
	for err == nil {
		var response *voxkilnv1.WatchJobResponse
		response, err = stream.Recv()
		if err == nil && !more(response.GetJob()) {
			return nil
		}
	}
	if errors.Is(err, io.EOF) {
		return errorf(codes.Unavailable, "the server stopped reporting on job %s before it ended", id)
	}
	return err
}

// Wait returns a job once it has ended, in whatever state. It reconnects as
// [Client.Watch] does.
func (c *Client) Wait(ctx context.Context, id string) (job *voxkilnv1.Job, err error) {
	for latest, latestErr := range c.Watch(ctx, id) {
		job = latest
		err = latestErr
	}
	return job, err
}
