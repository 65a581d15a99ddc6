package server

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func (s *service) openArtifact(ctx context.Context, sha256 string) (io.ReadSeekCloser, int64, error) {
	if err := s.Catalog.CheckGrant(ctx, sha256); err != nil {
		return nil, 0, noArtifact(err, sha256)
	}
	body, size, err := s.Catalog.OpenArtifact(ctx, sha256)
	return body, size, noArtifact(err, sha256)
}

func noArtifact(err error, sha256 string) error {
	return missing(err, "there is no artifact %.80q: take its sha256 from a manifest", sha256)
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
		_, err = io.ReadFull(body, chunk)
		if err == nil {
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

func (s *service) getArtifact(w http.ResponseWriter, r *http.Request) error {
	hash := r.PathValue("sha256")
	hosted := s.Presign > 0 || s.ArtifactBase != ""
	if hosted && r.Method == http.MethodGet && r.URL.Query().Get("redirect") == "true" && checksum.Valid(hash) {
		return s.redirect(w, r, hash)
	}
	body, size, err := s.openArtifact(r.Context(), hash)
	if err != nil {
		return err
	}
	defer body.Close()
	content, err := peek(body, size)
	if err != nil {
		return fmt.Errorf("%w: %w", catalog.ErrUnavailable, err)
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	s.cacheFor(w, "max-age=31536000, immutable")
	w.Header().Add("Vary", "Accept-Encoding")

	// A range is always of the file itself, whose bytes the hash names for ever.
	coding := negotiate(strings.Join(r.Header.Values("Accept-Encoding"), ","))
	if coding != nil && r.Header.Get("Range") == "" && content.compressible() && compressing.TryAcquire(1) {
		defer compressing.Release(1)
		// The tag is weak, since another release may compress to other bytes.
		w.Header().Set("ETag", `W/"`+hash+"-"+coding.name+`"`)
		coding.serve(w, r, content)
		return nil
	}
	w.Header().Set("ETag", `"`+hash+`"`)
	http.ServeContent(w, r, "", time.Time{}, content)
	return nil
}

// redirect sends a caller to the CDN or the bucket. Only a caller that asks is sent on, so a CDN may have this route as its origin.
func (s *service) redirect(w http.ResponseWriter, r *http.Request, hash string) error {
	if err := s.Catalog.CheckGrant(r.Context(), hash); err != nil {
		return noArtifact(err, hash)
	}
	location := s.ArtifactBase + hash
	lifetime := time.Hour
	if s.Presign > 0 {
		link, err := s.Catalog.PresignArtifact(r.Context(), hash, s.Presign)
		if err != nil {
			return err
		}
		location = link.URL
		lifetime = link.Lifetime / 2
	}
	w.Header().Set("Cache-Control", fmt.Sprint("private, max-age=", int(lifetime.Seconds())))
	s.varyByToken(w)
	w.Header().Set("Location", location)
	w.WriteHeader(http.StatusTemporaryRedirect)
	return nil
}
