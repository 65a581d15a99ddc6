package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/voxkiln/voxkiln/internal/base/space"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/workers"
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
	if full, ok := errors.AsType[*workers.FullError](err); ok {
		return exhausted(text, full.RetryAfter)
	}
	_, late := errors.AsType[*catalog.SupersededError](err)
	_, wrongRecipe := errors.AsType[*recipe.Error](err)
	_, unreadable := errors.AsType[*catalog.UnreadableError](err)
	switch {
	case space.IsFull(err):
		s.Logger.Warn("a write was refused", "error", err)
		return outOfSpace(err)
	case unreadable:
		return status.New(codes.DataLoss, text)
	case wrongRecipe, errors.Is(err, catalog.ErrPageToken), errors.Is(err, catalog.ErrKeyReused):
		return status.New(codes.InvalidArgument, text)
	case late, errors.Is(err, workers.ErrStopping):
		return status.New(codes.Aborted, text)
	case errors.Is(err, context.Canceled):
		return status.New(codes.Canceled, "the call was cancelled")
	case errors.Is(err, catalog.ErrUnavailable):
		return status.New(codes.Unavailable, text)
	}
	s.Logger.Error("a call failed", "error", err)
	return status.New(codes.Internal, text)
}

func exhausted(text string, retryAfter time.Duration) *status.Status {
	refused := status.New(codes.ResourceExhausted, text)
	if detailed, err := refused.WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(retryAfter)}); err == nil {
		return detailed
	}
	return refused
}

// The values of ErrorInfo.Reason.
const (
	noSpace = "NO_SPACE"
	// askOffset says that an upload can go on, from wherever it is now.
	askOffset    = "ASK_OFFSET"
	wrongVersion = "TUS_VERSION"
	wrongType    = "CONTENT_TYPE"
)

// reasonStatuses holds the reasons whose HTTP status is not that of their code.
var reasonStatuses = map[string]int{
	noSpace:      http.StatusInsufficientStorage,
	wrongVersion: http.StatusPreconditionFailed,
	wrongType:    http.StatusUnsupportedMediaType,
}

func withReason(code codes.Code, reason, text string) *status.Status {
	refused := status.New(code, text)
	if detailed, err := refused.WithDetails(&errdetails.ErrorInfo{Reason: reason, Domain: "voxkiln"}); err == nil {
		return detailed
	}
	return refused
}

// outOfSpace has no RetryInfo, since only a person can help. So clients report it at once.
func outOfSpace(err error) *status.Status {
	text := "the server's temporary folder is full: free space on its disk"
	if errors.Is(err, catalog.ErrUnavailable) {
		text = "the store is full: delete assets and run 'voxkiln gc', or give it more space"
	}
	return withReason(codes.ResourceExhausted, noSpace, text)
}

var httpStatuses = map[codes.Code]int{
	codes.InvalidArgument:    http.StatusBadRequest,
	codes.Canceled:           http.StatusBadRequest,
	codes.PermissionDenied:   http.StatusForbidden,
	codes.Unauthenticated:    http.StatusUnauthorized,
	codes.Aborted:            http.StatusConflict,
	codes.ResourceExhausted:  http.StatusTooManyRequests,
	codes.NotFound:           http.StatusNotFound,
	codes.FailedPrecondition: http.StatusRequestEntityTooLarge, // The front end refuses a source only for its size.
	codes.Unavailable:        http.StatusServiceUnavailable,
}

type errorBody struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	// Details are those of the gRPC status, each as the JSON of an Any.
	Details []json.RawMessage `json:"details,omitempty"`
}

func writeError(w http.ResponseWriter, failed *status.Status) {
	number := cmp.Or(httpStatuses[failed.Code()], http.StatusInternalServerError)
	for _, detail := range failed.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			number = cmp.Or(reasonStatuses[info.Reason], number)
		}
		if retry, ok := detail.(*errdetails.RetryInfo); ok {
			w.Header().Set("Retry-After", strconv.FormatInt(max(1, retry.RetryDelay.GetSeconds()), 10))
		}
	}
	if failed.Code() == codes.Unauthenticated {
		w.Header().Set("WWW-Authenticate", `Bearer realm="voxkiln"`)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(number)
	body := errorBody{Code: code.Code(failed.Code()).String(), Message: failed.Message()}
	for _, detail := range failed.Proto().GetDetails() {
		if text, err := protojson.Marshal(detail); err == nil {
			body.Details = append(body.Details, text)
		}
	}
	_ = json.NewEncoder(w).Encode(body)
}
