package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A route returns an error only before it has written anything.
type route func(http.ResponseWriter, *http.Request) error

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range map[string]route{
		"PUT /v1/assets/{id}/source":   s.intake(voxkilnv1.JobBake),
		"POST /v1/validations":         s.intake(voxkilnv1.JobValidate),
		"GET /v1/jobs/{id}":            s.getJob,
		"GET /v1/jobs/{id}/events":     s.jobEvents,
		"GET /v1/assets/{id}/manifest": s.getManifest,
		"GET /v1/artifacts/{sha256}":   s.getArtifact,
		"GET /healthz":                 func(w http.ResponseWriter, _ *http.Request) error { return writeText(w, "ok") },
		"GET /readyz":                  s.ready,
		"GET /{$}": func(w http.ResponseWriter, _ *http.Request) error {
			return writeText(w, "This is voxkiln. Upload with 'voxkiln upload', or PUT /v1/assets/{id}/source.")
		},
	} {
		mux.Handle(pattern, s.guard(handle))
		if strings.Contains(pattern, "/assets/{id}/") { // A wildcard never matches the id "/".
			mux.Handle(strings.Replace(pattern, "{id}", "%2F", 1), s.guard(func(w http.ResponseWriter, r *http.Request) error {
				r.SetPathValue("id", "/")
				return handle(w, r)
			}))
		}
	}
	return mux
}

// guard keeps web pages of other sites from driving a service on loopback,
// directly or through a name of their own that resolves to it.
func (s *service) guard(handle route) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		var err error
		switch {
		case !s.AnyHost && !IsLoopback((&url.URL{Host: r.Host}).Hostname()):
			err = status.Errorf(codes.PermissionDenied, "the host %.200q is not loopback: use localhost, or serve with --allow-unauthenticated", r.Host)
		case origins.Check(r) != nil:
			err = status.Error(codes.PermissionDenied, "a page of another site may not change this service")
		default:
			err = handle(w, r)
		}
		if err != nil {
			body, number := s.describe(err)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(number)
			_ = json.NewEncoder(w).Encode(body)
		}
	})
}

// IsLoopback reports whether a host, without its port, is sure to mean this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func writeText(w http.ResponseWriter, text string) error {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = fmt.Fprintln(w, text)
	return nil
}

func writeMessage(w http.ResponseWriter, number int, m proto.Message) error {
	data, err := voxkilnv1.EncodeJSON(m)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(number)
	_, _ = w.Write(append(data, '\n'))
	return nil
}

func (s *service) ready(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
	defer cancel()
	if err := errors.Join(s.Queue.Ping(ctx), s.Catalog.Ping(ctx)); err != nil {
		return status.Error(codes.Unavailable, err.Error())
	}
	return writeText(w, "ready")
}

func (s *service) getJob(w http.ResponseWriter, r *http.Request) error {
	job, err := s.job(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return writeMessage(w, http.StatusOK, job)
}

// jobEvents ends its stream silently on an error, which makes a browser reconnect.
func (s *service) jobEvents(w http.ResponseWriter, r *http.Request) error {
	started := false
	err := s.watch(r.Context(), r.PathValue("id"), func(job *voxkilnv1.Job) error {
		data, err := voxkilnv1.EncodeJSON(job)
		if err != nil {
			return err
		}
		started = true
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("Cache-Control", "no-store")
		if _, err := fmt.Fprintf(w, "data: %s\n\n", data); err != nil {
			return err
		}
		return http.NewResponseController(w).Flush()
	})
	if started {
		return nil
	}
	return err
}

func (s *service) getManifest(w http.ResponseWriter, r *http.Request) error {
	response, err := s.GetManifest(r.Context(), &voxkilnv1.GetManifestRequest{Asset: r.PathValue("id")})
	if err != nil {
		return err
	}
	data, err := voxkilnv1.EncodeJSON(response.Manifest)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(append(data, '\n')))
	return nil
}

func (s *service) getArtifact(w http.ResponseWriter, r *http.Request) error {
	hash := r.PathValue("sha256")
	body, _, err := s.openArtifact(r.Context(), hash)
	if err != nil {
		return err
	}
	defer body.Close()
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	w.Header().Set("ETag", `"`+hash+`"`)
	http.ServeContent(w, r, "", time.Time{}, body)
	return nil
}
