package server

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/rs/cors"
	"google.golang.org/protobuf/proto"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A route returns an error only before it has written anything.
type route func(http.ResponseWriter, *http.Request) error

// An endpoint is a route, under the name of the RPC whose role it needs.
type endpoint struct {
	pattern, name string
	handle        route
}

func (s *service) routes() http.Handler {
	tus := s.tusRoute()
	mux := speakingTus(s.mux(append(s.probeRoutes(), []endpoint{
		{"PUT /v1/assets/{id}/source", "Upload", s.intake(voxkilnv1.JobBake)},
		{"POST /v1/validations", "Validate", s.intake(voxkilnv1.JobValidate)},
		{uploadsPath, "Upload", tus},
		{uploadsPath + "/{upload...}", "Upload", tus},
		{"GET /v1/jobs", "ListJobs", asJSON(s.ListJobs)},
		{"GET /v1/jobs/{id}", "GetJob", s.getJob},
		{"GET /v1/jobs/{id}/events", "WatchJob", s.jobEvents},
		{"POST /v1/jobs/{id}/cancel", "CancelJob", asJSON(s.CancelJob)},
		{"POST /v1/jobs/{id}/retry", "RetryJob", asJSON(s.RetryJob)},
		{"POST /v1/assets/{id}/views", "RenderViews", asJSON(s.RenderViews)},
		{"GET /v1/service", "GetService", asJSON(s.GetService)},
		{"POST /v1/recipes:resolve", "ResolveRecipe", asJSON(s.ResolveRecipe)},
		{"POST /v1/recipes:read", "ReadRecipe", asJSON(s.ReadRecipe)},
		{"POST /v1/assets:lookUp", "LookUpAssets", asJSON(s.LookUpAssets)},
		{"GET /v1/assets", "ListAssets", asJSON(s.ListAssets)},
		{"GET /v1/assets/{id}/manifest", "GetManifest", s.getManifest},
		{"GET /v1/assets/{id}/revisions", "ListRevisions", asJSON(s.ListRevisions)},
		{"POST /v1/assets/{id}/rollback", "Rollback", asJSON(s.Rollback)},
		{"POST /v1/assets/{id}/tags", "TagAsset", asJSON(s.TagAsset)},
		{"DELETE /v1/assets/{id}", "DeleteAsset", asJSON(s.DeleteAsset)},
		{"GET /v1/artifacts/{sha256}", "Download", s.getArtifact},
		{loadoutRoute, "CheckLoadout", asJSON(s.CheckLoadout)},
		{"POST /v1/batches:plan", "PlanReexport", asJSON(s.PlanReexport)},
		{"POST /v1/batches", "StartReexport", s.startReexport},
		{"GET /v1/batches", "ListBatches", asJSON(s.ListBatches)},
		{"GET /v1/batches/{id}", "GetBatch", asJSON(s.GetBatch)},
		{"GET /v1/batches/{id}/items", "ListBatchItems", asJSON(s.ListBatchItems)},
		{"POST /v1/batches/{id}/cancel", "CancelBatch", asJSON(s.CancelBatch)},
		{"POST /v1/batches/{id}/resume", "ResumeBatch", asJSON(s.ResumeBatch)},
		{"POST /v1/store:collect", "CollectGarbage", asJSON(s.CollectGarbage)},
		{"POST /v1/store:verify", "Verify", asJSON(s.Verify)},
		{"GET /{$}", "Studio", serveStudio},
		{"GET /studio/{file...}", "Studio", serveStudio},
	}...)))
	if len(s.Origins) == 0 { // The library takes none for all.
		return mux
	}
	return cors.New(cors.Options{
		AllowedOrigins: s.Origins, MaxAge: 3600,
		AllowedMethods: []string{http.MethodGet, http.MethodHead, http.MethodPut, http.MethodPost, http.MethodPatch, http.MethodDelete},
		AllowedHeaders: []string{
			"Authorization", "Cache-Control", "Content-Type", "Idempotency-Key", "If-None-Match", "If-Range", "Range",
			"Baggage", "Traceparent", "Tracestate",
			"Tus-Resumable", "Upload-Length", "Upload-Metadata", "Upload-Offset", "X-HTTP-Method-Override", "X-Request-ID",
		},
		ExposedHeaders: []string{
			"Content-Range", "ETag", "Location", "Retry-After", jobHeader,
			"Tus-Extension", "Tus-Max-Size", "Tus-Resumable", "Tus-Version", "Upload-Length", "Upload-Metadata", "Upload-Offset",
		},
	}).Handler(mux)
}

func (s *service) mux(endpoints []endpoint) http.Handler {
	mux := http.NewServeMux()
	for _, e := range endpoints {
		serve := func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Content-Type-Options", "nosniff")
			if outcome := s.call(r.Context(), e.name, func() error { return e.handle(w, r) }); outcome.Err() != nil {
				writeError(w, outcome)
			}
		}
		mux.HandleFunc(e.pattern, serve)
		if strings.Contains(e.pattern, "/assets/{id}") { // A wildcard never matches the id "/".
			mux.HandleFunc(strings.Replace(e.pattern, "{id}", "%2F", 1), func(w http.ResponseWriter, r *http.Request) {
				r.SetPathValue("id", "/")
				serve(w, r)
			})
			mux.HandleFunc(strings.Replace(e.pattern, "{id}", "-", 1), func(w http.ResponseWriter, r *http.Request) {
				takeQueryID(r)
				serve(w, r)
			})
		}
	}
	return uncachedErrors(mux)
}

// takeQueryID lets "-" in a path stand for the query's id, as browsers drop "." and ".." from a path however they are escaped.
func takeQueryID(r *http.Request) {
	r.SetPathValue("id", "-")
	if query, err := url.ParseQuery(r.URL.RawQuery); err == nil && query.Has("id") {
		r.SetPathValue("id", query.Get("id"))
		query.Del("id")
		r.URL.RawQuery = query.Encode()
	}
}

func writeText(w http.ResponseWriter, text string) error {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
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
	asset := r.PathValue("id")
	if err := checkAsset(r.Context(), asset); err != nil {
		return err
	}
	data, tag, err := s.Catalog.CurrentJSON(r.Context(), asset)
	if err != nil {
		return unpublished(err, asset)
	}
	w.Header().Set("Content-Type", "application/json")
	s.cacheFor(w, "no-cache")
	w.Header().Set("ETag", `"`+tag+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(append(data, '\n')))
	return nil
}
