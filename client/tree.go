package client

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"

	"google.golang.org/grpc/codes"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
	"github.com/voxkiln/voxkiln/internal/base/treepath"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const mostManifestBytes = 16e6

// NewTreeLoader returns a loader of a static tree, such as 'voxkiln build' writes. Give it
// [os.DirFS] of the tree's folder, or [fs.Sub] of an [embed.FS]. An error is always about the options.
func NewTreeLoader(files fs.FS, options LoaderOptions) (*Loader, error) {
	return newLoader(tree(func(_ context.Context, path string) (io.ReadCloser, error) {
		file, err := files.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, errorf(codes.NotFound, "the tree has no %s: build or fetch it again", path)
		}
		return file, err
	}), options)
}

// A tree is a host that opens files by their paths. One that is missing gives the code NotFound.
type tree func(ctx context.Context, path string) (io.ReadCloser, error)

func (open tree) manifest(ctx context.Context, asset string) (*voxkilnv1.Manifest, error) {
	path := treepath.Manifest(asset)
	file, err := open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, mostManifestBytes))
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) { // A single-page site answers every unknown path with its index.
		return nil, errorf(codes.NotFound, "the tree has no %s", path)
	}
	m := &voxkilnv1.Manifest{}
	if err := voxkilnv1.DecodeJSON(text, m); err != nil || m.Asset != asset {
		return nil, errorf(codes.DataLoss, "%s is not the manifest of %q: build or fetch the tree again", path, asset)
	}
	return m, nil
}

func (open tree) artifact(ctx context.Context, a *voxkilnv1.Artifact, watch func(io.Reader) io.Reader) ([]byte, error) {
	damaged := errorf(codes.DataLoss, "%q has not the size and SHA-256 that its manifest gives: build or fetch the tree again", a.Name)
	if !checksum.Valid(a.Sha256) {
		return nil, damaged
	}
	file, err := open(ctx, treepath.Artifact(a.Sha256))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, a.SizeBytes)
	_, err = io.ReadFull(watch(file), data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, damaged
	} else if err != nil {
		return nil, err
	}
	excess, _ := io.CopyN(io.Discard, file, 1)
	if sum := sha256.Sum256(data); excess > 0 || hex.EncodeToString(sum[:]) != a.Sha256 {
		return nil, damaged
	}
	return data, nil
}
