package server

import (
	"context"
	"io"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	tus "github.com/tus/tusd/v2/pkg/handler"
	expslog "golang.org/x/exp/slog"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// The protocol is at https://tus.io/protocols/resumable-upload.
const (
	uploadsPath = "/v1/uploads"
	tusVersion  = "1.0.0"
	tusBytes    = "application/offset+octet-stream"
	// jobHeader names the job that a finished upload has become.
	jobHeader = "Voxkiln-Job"
)

// speakingTus names the protocol in every answer about uploads, even in a token's refusal.
func speakingTus(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, uploadsPath) {
			w.Header().Set("Tus-Resumable", tusVersion)
		}
		next.ServeHTTP(w, r)
	})
}

// An exchange is one request, as the library's handler and the data store below it see it. It holds back
// the library's refusals, so that they are worded, counted and logged as those of any other route are.
type exchange struct {
	http.ResponseWriter
	request *http.Request
	// failure is the data store's error. refusal and words are the library's status and text.
	failure error
	refusal int
	words   strings.Builder
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// fail notes an error, which may be nil, and returns it.
func (x *exchange) fail(err error) error {
	x.failure = err
	return err
}

func (x *exchange) WriteHeader(number int) {
	if number >= http.StatusBadRequest {
		x.refusal = number
		x.Header().Del("Content-Length")
		return
	}
	// A relative address is right behind any proxy, whatever host and path that serves.
	if location := x.Header().Get("Location"); location != "" {
		_, last := path.Split(x.request.URL.Path)
		x.Header().Set("Location", path.Join(last, path.Base(location)))
	}
	x.ResponseWriter.WriteHeader(number)
}

// Write takes a refusal's text, as no other answer has a body.
func (x *exchange) Write(p []byte) (int, error) { return x.words.Write(p) }

func (x *exchange) outcome() error {
	if x.failure != nil || x.refusal == 0 {
		return x.failure
	}
	switch code, text, _ := strings.Cut(strings.TrimSpace(x.words.String()), ": "); code {
	case tus.ErrUnsupportedVersion.ErrorCode:
		return withReason(codes.InvalidArgument, wrongVersion, "this route speaks tus: send the header Tus-Resumable: "+tusVersion).Err()
	case tus.ErrInvalidContentType.ErrorCode:
		return withReason(codes.InvalidArgument, wrongType, "the bytes of an upload need the Content-Type "+tusBytes).Err()
	case tus.ErrMismatchOffset.ErrorCode:
		return resumable("the upload is not at that offset")
	case tus.ErrSizeExceeded.ErrorCode:
		return errOverLength
	default:
		return invalid("the request does not follow the tus protocol: %s", text)
	}
}

var errOverLength = status.Error(codes.FailedPrecondition, "the bytes go past the upload's length: start one with the file's true size")

// resumable is the error of a request after which the upload can go on.
func resumable(cause string) error {
	return withReason(codes.Aborted, askOffset, cause+": ask for its offset with HEAD, and go on from there").Err()
}

// tusRoute serves uploadsPath and all below it.
func (s *service) tusRoute() route {
	composer := tus.NewStoreComposer()
	composer.UseCore(tusStore{s})
	composer.UseTerminater(tusStore{s})
	handler, err := tus.NewUnroutedHandler(tus.Config{
		StoreComposer: composer,
		BasePath:      uploadsPath,
		Cors:          &tus.CorsConfig{Disable: true},
		Logger:        expslog.New(expslog.NewTextHandler(io.Discard, &expslog.HandlerOptions{Level: expslog.LevelError + 1})),
		// The data store itself knows what must outlast a request.
		GracefulRequestCompletionTimeout: time.Nanosecond,
	})
	if err != nil {
		panic(err) // The configuration is constant.
	}
	methods := handler.Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch one := r.PathValue("upload") != ""; {
		case !one && r.Method == http.MethodPost:
			handler.PostFile(w, r)
		case one && r.Method == http.MethodHead:
			handler.HeadFile(w, r)
		case one && r.Method == http.MethodPatch:
			handler.PatchFile(w, r)
		case one && r.Method == http.MethodDelete:
			handler.DelFile(w, r)
		default:
			const remedy = "start an upload with POST " + uploadsPath + ", and use HEAD, PATCH or DELETE on its Location"
			exchangeOf(r.Context()).failure = invalid("%.20q is not a method of this path: %s", r.Method, remedy)
		}
	}))
	return func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Tus-Version", tusVersion)
		w.Header().Set("Tus-Max-Size", strconv.FormatInt(s.largestSource(), 10))
		x := &exchange{ResponseWriter: w, request: r}
		methods.ServeHTTP(x, r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x)))
		return x.outcome()
	}
}
