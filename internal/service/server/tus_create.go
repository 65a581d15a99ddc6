package server

import (
	"cmp"
	"context"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	tus "github.com/tus/tusd/v2/pkg/handler"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// createUpload refuses all that it can before any byte is sent, and records the upload.
func (s *service) createUpload(ctx context.Context, r *http.Request, info tus.FileInfo) (*catalog.Upload, error) {
	kind, header, err := describeUpload(r, info.MetaData)
	if err = cmp.Or(err, s.checkSize(info.Size)); err != nil {
		return nil, err
	}
	if header.SizeBytes != nil && int64(*header.SizeBytes) != info.Size {
		return nil, invalid("Upload-Length is %d, but the header announces %d bytes: give the same in both", info.Size, *header.SizeBytes)
	}
	if header.StoredSource != "" {
		return nil, invalid("an upload of a stored source has no bytes to resume: send it with PUT /v1/assets/{id}/source")
	}
	header.SizeBytes = new(uint32(info.Size))
	kind = settleKind(kind, header)
	if err := s.admit(ctx, kind, header, false); err != nil {
		return nil, err
	}
	wanted := catalog.Upload{ID: catalog.NewUploadID(), Kind: kind, Header: header, Metadata: r.Header.Get("Upload-Metadata")}
	// Only a hash makes it safe to join earlier bytes, and bytes that come with this request are the file's first.
	if header.Sha256 != "" && header.IdempotencyKey != "" && r.Header.Get("Content-Type") != tusBytes {
		if wanted.ID, err = catalog.SharedUploadID(kind, header); err != nil {
			return nil, err
		}
	}
	header.IdempotencyKey = cmp.Or(header.IdempotencyKey, "upload "+wanted.ID) // A finish that is repeated then gives one job.
	return s.Catalog.CreateUpload(ctx, wanted)
}

// describeUpload reads what a new upload asks for: from a body of JSON, or else from the query, the metadata and a body of YAML.
func describeUpload(r *http.Request, metadata tus.MetaData) (kind string, header *voxkilnv1.SourceHeader, err error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return "", nil, invalid("the query is malformed (%v): percent-encode its values", err)
	}
	validate, err := querySwitch(query, "validate")
	if err != nil {
		return "", nil, err
	}
	kind = voxkilnv1.JobBake
	if validate {
		kind = voxkilnv1.JobValidate
	}
	query.Del("validate")
	var recipe io.Reader
	switch media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case media == "application/json":
		header, err = headerInBody(r, query)
		return kind, header, err
	case media == "application/yaml":
		recipe = r.Body
	case r.ContentLength > 0 && r.Header.Get("Content-Type") != tusBytes:
		const unknown = "the body of a new upload is application/json, application/yaml or " + tusBytes + ": give its Content-Type"
		return "", nil, withReason(codes.InvalidArgument, wrongType, unknown).Err()
	case metadata["recipe"] != "":
		recipe = strings.NewReader(metadata["recipe"])
	}
	asset := cmp.Or(query.Get("id"), metadata["id"])
	query.Del("id")
	if header, err = headerInQuery(r, kind, query); err != nil {
		return "", nil, err
	}
	header.Asset = asset
	header.Filename = strings.ToValidUTF8(cmp.Or(header.Filename, metadata["filename"]), "\uFFFD")
	header.Sha256 = cmp.Or(header.Sha256, metadata["sha256"])
	if recipe != nil {
		header.Recipe, err = readRecipe(recipe, query)
	}
	return kind, header, err
}

func headerInBody(r *http.Request, query url.Values) (*voxkilnv1.SourceHeader, error) {
	if len(query) > 0 {
		return nil, invalid("the upload is described in both the query and the body: give all of it in one")
	}
	header := &voxkilnv1.SourceHeader{}
	body, err := io.ReadAll(io.LimitReader(r.Body, longestRequest))
	if err == nil {
		err = protojson.Unmarshal(body, header)
	}
	if err != nil {
		return nil, invalid("the body is not the JSON of a SourceHeader: %v", err)
	}
	header.IdempotencyKey = cmp.Or(header.IdempotencyKey, r.Header.Get("Idempotency-Key"))
	return header, nil
}
