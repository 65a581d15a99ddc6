package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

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
	// InstanceRole takes credentials from the cloud's metadata service when
	// there are no keys.
	InstanceRole bool
}

// maxTries rides out a blip, and reports an outage within about two seconds.
const maxTries = 4

// OpenS3 opens the store in a bucket, and creates the bucket if need be. The
// server must support conditional writes. ctx bounds only the opening.
func OpenS3(ctx context.Context, config S3Config) (Store, error) {
	s, folder, err := config.connect()
	if err != nil {
		return nil, err
	} else if folder != "" {
		return nil, errors.New("the S3 URL names a folder, but the store takes a whole bucket: " + urlForm)
	}
	if err := s.ensureBucket(ctx); err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("open %s: %w; check the URL, the keys and that the S3 server is running", config.URL, err)
	}
	return s, nil
}

// connect makes a client, and returns what the URL has after the bucket.
func (c S3Config) connect() (_ *s3Store, folder string, err error) {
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
	core, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: creds, Secure: secure, Transport: transport, MaxRetries: maxTries,
	})
	if err != nil {
		return nil, "", fmt.Errorf("open %s: %w", c.URL, err)
	}
	return &s3Store{core: core, bucket: bucket, transport: transport, timeout: callTimeout}, folder, nil
}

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
	if exists, err := s.core.BucketExists(ctx, s.bucket); exists || err != nil {
		return err
	}
	err := s.core.MakeBucket(ctx, s.bucket, minio.MakeBucketOptions{})
	if minio.ToErrorResponse(err).Code == minio.BucketAlreadyOwnedByYou {
		return nil // Another process started at the same moment.
	}
	return err
}
