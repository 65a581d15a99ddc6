package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// S3Config says where a bucket is and how to sign in to it.
type S3Config struct {
	// URL is http[s]://HOST:PORT/BUCKET.
	URL                  string
	AccessKey, SecretKey string
	// SessionToken goes with temporary keys.
	SessionToken string
	// KeysEnd is when temporary keys expire, if that is known.
	KeysEnd time.Time
	// InstanceRole takes credentials from the cloud's metadata service when
	// there are no keys.
	InstanceRole bool
}

// OpenS3 opens the store in a bucket, and creates the bucket if need be. The
// server must support conditional writes. ctx bounds only the opening.
func OpenS3(ctx context.Context, config S3Config) (Store, error) {
	s, folder, err := config.connect(1) // The store has its own retries.
	if err != nil {
		return nil, err
	} else if folder != "" {
		return nil, errors.New("the S3 URL names a folder, but the store takes a whole bucket: " + urlForm)
	}
	if err := s.ensureBucket(ctx); err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("open %s: %w; check the URL, the keys and that the S3 server is running", config.URL, err)
	}
	if err := s.examineVersions(ctx); err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("open %s: %w", config.URL, err)
	}
	return s, nil
}

// connect makes a client, and returns what the URL has after the bucket.
func (c S3Config) connect(tries int) (_ *s3Store, folder string, err error) {
	endpoint, bucket, folder, err := c.locate()
	if err != nil {
		return nil, "", err
	}
	creds, err := c.credentials()
	if err != nil {
		return nil, "", err
	}
	secure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, "", fmt.Errorf("open %s: %w", c.URL, err)
	}
	transport.MaxIdleConnsPerHost = idleConnections
	transport.DialContext = inBulk(transport.DialContext)
	core, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: creds, Secure: secure, Transport: transport, MaxRetries: tries,
	})
	if err != nil {
		return nil, "", fmt.Errorf("open %s: %w", c.URL, err)
	}
	return &s3Store{
		core:      core,
		bucket:    bucket,
		transport: transport,
		timeout:   callTimeout,
		patience:  firstPatience,
		keysEnd:   c.KeysEnd,
		pacer:     pacer{gap: writeGap, next: map[string]time.Time{}},
	}, folder, nil
}

// idleConnections is enough for the reads that a sweep or a listing makes at once.
const idleConnections = 64

const urlForm = "give it as http[s]://HOST:PORT/BUCKET"

// locate splits the URL. Its errors do not repeat a URL that may hold a secret.
func (c S3Config) locate() (endpoint *url.URL, bucket, folder string, err error) {
	endpoint, err = url.Parse(c.URL)
	switch {
	case err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https":
		return nil, "", "", errors.New("the S3 URL is not an HTTP address: " + urlForm)
	case endpoint.User != nil || endpoint.RawQuery != "" || endpoint.Fragment != "":
		return nil, "", "", errors.New("the S3 URL holds credentials or options: " + urlForm)
	}
	bucket, folder, _ = strings.Cut(strings.Trim(endpoint.Path, "/"), "/")
	if err := s3utils.CheckValidBucketNameStrict(bucket); err != nil {
		return nil, "", "", fmt.Errorf("the S3 URL names the bucket %q (%w): %s", bucket, err, urlForm)
	}
	return endpoint, bucket, folder, nil
}

func (c S3Config) credentials() (*credentials.Credentials, error) {
	switch {
	case c.AccessKey != "" && c.SecretKey != "":
		return credentials.NewStaticV4(c.AccessKey, c.SecretKey, c.SessionToken), nil
	case c.AccessKey == "" && c.SecretKey == "" && c.InstanceRole:
		return credentials.NewIAM(""), nil
	}
	return nil, errors.New("the S3 keys are missing: set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or opt in to the instance role")
}

func (s *s3Store) ensureBucket(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	if exists, err := s.bucketExists(ctx); exists || err != nil {
		return err
	}
	err := s.retry(ctx, s.timeout, func(ctx context.Context) error { return s.core.MakeBucket(ctx, s.bucket, minio.MakeBucketOptions{}) })
	if minio.ToErrorResponse(err).Code == minio.BucketAlreadyOwnedByYou {
		return nil // Another process started at the same moment.
	}
	return err
}

func (s *s3Store) bucketExists(ctx context.Context) (exists bool, err error) {
	err = s.retry(ctx, s.patience, func(ctx context.Context) (err error) {
		exists, err = s.core.BucketExists(ctx, s.bucket)
		return err
	})
	return exists, err
}
