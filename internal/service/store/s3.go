package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	// callTimeout bounds a small call with its retries, and a stall in a stream.
	callTimeout = 15 * time.Second
	// slowestPut, in bytes a second, extends a Put's deadline by its size.
	slowestPut = 256 << 10
	// maxPage is the most keys that S3 lists in one response.
	maxPage = 1000
)

type s3Store struct {
	core      *minio.Core
	bucket    string
	transport *http.Transport
	timeout   time.Duration
}

func (s *s3Store) Get(ctx context.Context, key string) (_ []byte, _ Version, err error) {
	defer annotate(&err, "get", key)
	if err := checkKey(key); err != nil {
		return nil, Absent, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	// Unlike Client's, Core's GetObject gives the body and its ETag from one request.
	body, object, _, err := s.core.GetObject(ctx, s.bucket, key, minio.GetObjectOptions{})
	if err != nil {
		return nil, Absent, s.readError(ctx, err)
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, Absent, err
	}
	return data, Version(object.ETag), nil
}

func (s *s3Store) Swap(ctx context.Context, key string, data []byte, old Version) (_ Version, err error) {
	defer annotate(&err, "swap", key)
	if err := checkKey(key); err != nil {
		return Absent, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	var options minio.PutObjectOptions
	if old == Absent {
		options.SetMatchETagExcept("*")
	} else {
		// Some MinIO releases let If-Match create a missing key. Looking first
		// leaves only a Delete that races with this Swap undetected.
		switch _, err := s.stat(ctx, key); {
		case errors.Is(err, ErrNotFound):
			return Absent, ErrConflict
		case err != nil:
			return Absent, err
		}
		options.SetMatchETag(string(old))
	}
	written, err := s.put(ctx, key, bytes.NewReader(data), int64(len(data)), options)
	response := minio.ToErrorResponse(err)
	if response.StatusCode == http.StatusPreconditionFailed || response.StatusCode == http.StatusConflict ||
		response.Code == minio.NoSuchKey {
		return Absent, ErrConflict
	}
	return Version(written.ETag), err
}

func (s *s3Store) Put(ctx context.Context, key string, body io.ReaderAt, size int64) (err error) {
	defer annotate(&err, "put", key)
	if err := checkPut(key, body, size); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout+time.Duration(size/slowestPut)*time.Second)
	defer cancel()
	_, err = s.put(ctx, key, body, size, minio.PutObjectOptions{})
	return err
}

// put writes with one request. A multipart upload would lose the conditions in
// options, and leave its parts behind when the process is killed. The request's
// signature covers the body's hash, which costs less than signing each chunk.
func (s *s3Store) put(
	ctx context.Context, key string, body io.ReaderAt, size int64, options minio.PutObjectOptions,
) (minio.UploadInfo, error) {
	hashed, known := body.(Hashed)
	if !known {
		hash := sha256.New()
		if _, err := io.Copy(hash, io.NewSectionReader(body, 0, size)); err != nil {
			return minio.UploadInfo{}, err
		}
		hashed.SHA256 = hex.EncodeToString(hash.Sum(nil))
	}
	options.DisableContentSha256 = true // It only turns the signing of chunks off.
	return s.core.PutObject(ctx, s.bucket, key, io.NewSectionReader(body, 0, size), size, "", hashed.SHA256, options)
}

func (s *s3Store) Stat(ctx context.Context, key string) (_ Info, err error) {
	defer annotate(&err, "stat", key)
	if err := checkKey(key); err != nil {
		return Info{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	return s.stat(ctx, key)
}

func (s *s3Store) stat(ctx context.Context, key string) (Info, error) {
	object, err := s.core.StatObject(ctx, s.bucket, key, minio.StatObjectOptions{})
	if err != nil {
		return Info{}, s.readError(ctx, err)
	}
	return infoOf(object), nil
}

func (s *s3Store) List(ctx context.Context, prefix, after string, limit int) (_ []Info, err error) {
	defer annotate(&err, "list", prefix)
	if possible, err := checkPage(prefix, after, limit); !possible {
		return nil, err
	}
	if after < prefix {
		after = "" // MinIO refuses a start that lacks the prefix.
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout*time.Duration(1+min(limit/maxPage, 100)))
	defer cancel()
	var found []Info
	for object := range s.core.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{
		Prefix: prefix, StartAfter: after, Recursive: true, MaxKeys: min(limit, maxPage), FetchOwner: new(false),
	}) {
		if object.Err != nil {
			return nil, object.Err
		}
		if checkKey(object.Key) != nil {
			continue // Another program's object, such as a folder marker.
		}
		found = append(found, infoOf(object))
		if len(found) == limit {
			return found, nil
		}
	}
	// The iterator ends without an error when its context does.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return found, nil
}

func (s *s3Store) Delete(ctx context.Context, key string) (err error) {
	defer annotate(&err, "delete", key)
	if err := checkKey(key); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	return s.core.RemoveObject(ctx, s.bucket, key, minio.RemoveObjectOptions{})
}

func (s *s3Store) Close() error {
	s.transport.CloseIdleConnections()
	return nil
}

// readError returns ErrNotFound only if the server says so, or the bucket answers. minio-go
// reports any bare 404 as a missing key: a proxy's, or a HEAD in a missing bucket.
func (s *s3Store) readError(ctx context.Context, err error) error {
	response := minio.ToErrorResponse(err)
	if response.Code != minio.NoSuchKey {
		return err
	}
	if response.XMLName.Local != "" { // The code came from the body.
		return ErrNotFound
	}
	switch exists, err := s.core.BucketExists(ctx, s.bucket); {
	case err != nil:
		return err
	case !exists:
		return fmt.Errorf("the bucket %q does not exist", s.bucket)
	}
	return ErrNotFound
}

func infoOf(object minio.ObjectInfo) Info {
	return Info{Key: object.Key, Size: object.Size, Modified: object.LastModified}
}
