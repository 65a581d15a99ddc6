package server

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/internal/catalog"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func invalid(format string, args ...any) error {
	return status.Errorf(codes.InvalidArgument, format, args...)
}

// missing words a catalog.ErrNotFound for the caller, and passes any other error on.
func missing(err error, format string, args ...any) error {
	if errors.Is(err, catalog.ErrNotFound) {
		return status.Errorf(codes.NotFound, format, args...)
	}
	return err
}

// status gives an error its code. Nil gives OK.
func (s *service) status(err error) *status.Status {
	if known, ok := status.FromError(err); ok {
		return known
	}
	text := strings.ToValidUTF8(err.Error(), "\uFFFD")
	if failure, ok := errors.AsType[*voxkilnv1.Failure](err); ok {
		refused := status.New(codes.FailedPrecondition, text)
		if detailed, err := refused.WithDetails(failure); err == nil {
			return detailed
		}
		return refused
	}
	_, wrongRecipe := errors.AsType[*pipeline.RecipeError](err)
	switch {
	case wrongRecipe, errors.Is(err, catalog.ErrPageToken):
		return status.New(codes.InvalidArgument, text)
	case errors.Is(err, context.Canceled):
		return status.New(codes.Canceled, "the call was cancelled")
	case errors.Is(err, catalog.ErrUnavailable):
		return status.New(codes.Unavailable, text)
	}
	s.Logger.Error("a call failed", "error", err)
	return status.New(codes.Internal, text)
}

var httpStatuses = map[codes.Code]int{
	codes.InvalidArgument:    http.StatusBadRequest,
	codes.Canceled:           http.StatusBadRequest,
	codes.PermissionDenied:   http.StatusForbidden,
	codes.NotFound:           http.StatusNotFound,
	codes.FailedPrecondition: http.StatusRequestEntityTooLarge, // The front end refuses a source only for its size.
	codes.Unavailable:        http.StatusServiceUnavailable,
}

type errorBody struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (s *service) describe(err error) (errorBody, int) {
	failed := s.status(err)
	number, found := httpStatuses[failed.Code()]
	if !found {
		number = http.StatusInternalServerError
	}
	return errorBody{code.Code(failed.Code()).String(), failed.Message()}, number
}
