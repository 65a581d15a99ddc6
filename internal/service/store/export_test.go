package store

import (
	"context"
	"time"
)

// SetTimeout shortens the deadlines of an S3 store.
func SetTimeout(s Store, timeout time.Duration) { s.(*s3Store).timeout = timeout }

// RemoveBucket removes the empty bucket of an S3 store.
func RemoveBucket(ctx context.Context, s Store) error {
	return s.(*s3Store).core.RemoveBucket(ctx, s.(*s3Store).bucket)
}
