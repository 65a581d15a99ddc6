package store

import (
	"context"
	"net/url"
	"time"
)

// A Presigner is a Store whose objects can be read directly, without keys. Only S3 is one.
type Presigner interface {
	// Presign returns a URL that reads an immutable object for a time, from a second to a week.
	// It does not check that the object exists.
	Presign(ctx context.Context, key string, lifetime time.Duration) (string, error)
}

func (s *s3Store) Presign(ctx context.Context, key string, lifetime time.Duration) (_ string, err error) {
	defer annotate(&err, "presign", key)
	if err := checkKey(key); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout) // The first call asks for the bucket's region.
	defer cancel()
	caching := url.Values{"response-cache-control": {"max-age=31536000, immutable"}}
	signed, err := s.core.PresignedGetObject(ctx, s.bucket, key, lifetime, caching)
	if err != nil {
		return "", err
	}
	return signed.String(), nil
}
