package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// ErrUnreachable means that there is no connection to the service. Its code is
// Unavailable, which a service also answers while its store is down.
var ErrUnreachable = errors.New("cannot reach the server")

// RetryAfter reports whether the service refused an upload only because it is full, and how long it asks for.
func RetryAfter(err error) (time.Duration, bool) {
	for _, detail := range status.Convert(err).Details() {
		if retry, ok := detail.(*errdetails.RetryInfo); ok {
			return retry.RetryDelay.AsDuration(), true
		}
	}
	return 0, false
}

// A callError keeps a gRPC status, but prints only the message.
type callError struct {
	status *status.Status
	cause  error
}

func (e *callError) Error() string              { return e.status.Message() }
func (e *callError) GRPCStatus() *status.Status { return e.status }
func (e *callError) Unwrap() error              { return e.cause }

func errorf(code codes.Code, format string, args ...any) error {
	return &callError{status: status.Newf(code, format, args...)}
}

func contextError(ctx context.Context) error {
	return &callError{status.FromContextError(ctx.Err()), ctx.Err()}
}

// explain lets errors.Is and errors.As see what a gRPC error hides: the end of
// the context, or the service's Failure.
func explain(ctx context.Context, err error) error {
	s, ok := status.FromError(err)
	if err == nil || !ok {
		return err
	}
	switch {
	case s.Code() == codes.DeadlineExceeded:
		return &callError{s, context.DeadlineExceeded}
	case ctx.Err() != nil:
		return contextError(ctx)
	}
	for _, detail := range s.Details() {
		if failure, ok := detail.(*voxkilnv1.Failure); ok {
			return &callError{s, failure}
		}
	}
	return &callError{status: s}
}

// connectError describes a call that never left this machine.
func (c *Client) connectError(ctx context.Context, err error) error {
	if status.Code(err) != codes.Unavailable {
		return explain(ctx, err)
	}
	// gRPC nests the reason in several prefixes, and the last part is the useful one.
	message := status.Convert(err).Message()
	if i := strings.LastIndex(message, ": "); i >= 0 {
		message = strings.Trim(message[i+2:], `"`)
	}
	text := fmt.Sprintf("%v at %s (%s)", ErrUnreachable, c.address, message)
	return &callError{status.New(codes.Unavailable, text), ErrUnreachable}
}

type explainedStream struct {
	grpc.ClientStream
	ctx context.Context
}

func (s explainedStream) SendMsg(m any) error { return explain(s.ctx, s.ClientStream.SendMsg(m)) }
func (s explainedStream) RecvMsg(m any) error { return explain(s.ctx, s.ClientStream.RecvMsg(m)) }
