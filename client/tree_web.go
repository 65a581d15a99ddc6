package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
)

// stallTime is the silence that counts as a broken connection.
const stallTime = 30 * time.Second

// NewWebLoader returns a loader of a static tree on a file host, at an address such as https://cdn.example.com/assets.
// web may be nil. A broken download resumes with a range, through an outage of up to a minute.
// An error is always about the arguments.
func NewWebLoader(address string, web *http.Client, options LoaderOptions) (*Loader, error) {
	root, err := url.Parse(address)
	if err != nil || root.Scheme != "http" && root.Scheme != "https" || root.Host == "" {
		return nil, errorf(codes.InvalidArgument, "the address %q is not of the web: start it with http:// or https://", address)
	}
	host := &fileHost{root: root, web: cmp.Or(web, http.DefaultClient), patience: patience{reconnectTime: defaultReconnectTime}}
	return newLoader(tree(host.open), options)
}

type fileHost struct {
	patience
	root *url.URL
	web  *http.Client
}

func (h *fileHost) open(ctx context.Context, path string) (io.ReadCloser, error) {
	address := h.root.JoinPath(path)
	if !strings.HasSuffix(path, ".json") {
		return &webFile{host: h, ctx: ctx, url: address, resumes: true}, nil
	}
	// A manifest may change between two requests, so each reads it from its start.
	for down := (outage{}); ; {
		file := &webFile{host: h, ctx: ctx, url: address}
		text, err := io.ReadAll(io.LimitReader(file, mostManifestBytes))
		_ = file.Close()
		if err == nil {
			return io.NopCloser(bytes.NewReader(text)), nil
		}
		if err := h.await(ctx, &down, err); err != nil {
			return nil, err
		}
	}
}

// A webFile reads a file of a host, over as many requests as that takes if it resumes.
type webFile struct {
	host     *fileHost
	ctx      context.Context
	url      *url.URL
	resumes  bool
	received int64
	// body is nil between requests. hangUp ends its request, which the watchdog does after a silence.
	body     io.ReadCloser
	hangUp   context.CancelFunc
	watchdog *time.Timer
}

func (f *webFile) Read(p []byte) (n int, err error) {
	for down := (outage{}); ; {
		if f.body == nil {
			err = f.request()
		}
		if err == nil {
			n, err = f.read(p)
			f.received += int64(n)
		}
		if err == nil || errors.Is(err, io.EOF) {
			return n, err
		}
		_ = f.Close()
		switch {
		case f.ctx.Err() != nil:
			return n, contextError(f.ctx)
		case !f.resumes:
			return n, err
		case n > 0:
			return n, nil
		}
		if err = f.host.await(f.ctx, &down, err); err != nil {
			return 0, err
		}
	}
}

func (f *webFile) read(p []byte) (int, error) {
	f.watchdog.Reset(stallTime)
	n, err := f.body.Read(p)
	f.watchdog.Stop()
	if err != nil && err != io.EOF { //nolint:errorlint // A wrapped one means that the body was cut off.
		err = f.broken(err)
	}
	return n, err
}

func (f *webFile) broken(cause error) error {
	return errorf(codes.Unavailable, "%s could not be reached, or broke off (%v): check the connection", f.url.Host, cause)
}

// request asks for the rest of the file. A host that takes no range sends it all again.
func (f *webFile) request() error {
	ctx, hangUp := context.WithCancel(f.ctx)
	f.hangUp = hangUp
	f.watchdog = time.AfterFunc(stallTime, hangUp)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.url.String(), nil)
	if err != nil {
		return err
	}
	if f.received > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", f.received))
	}
	response, err := f.host.web.Do(request) //nolint:bodyclose // Close does.
	if err != nil {
		return f.broken(err)
	}
	f.host.reached.Store(true)
	f.body = response.Body
	answered := fmt.Sprintf("%s%s answered %d", f.url.Host, f.url.Path, response.StatusCode)
	switch code := response.StatusCode; {
	case code == http.StatusPartialContent:
		return nil
	case code == http.StatusOK:
		for skipped := int64(0); skipped < f.received; {
			n, err := f.read(make([]byte, min(f.received-skipped, chunkBytes)))
			if skipped += int64(n); err != nil && skipped < f.received {
				return err
			}
		}
		return nil
	case code == http.StatusNotFound || code == http.StatusGone || code == http.StatusForbidden: // A bucket hides what it lacks.
		return errorf(codes.NotFound, "%s: check that the file is on the host, and may be read", answered)
	case code >= 500 || code == http.StatusRequestTimeout || code == http.StatusTooManyRequests:
		return errorf(codes.Unavailable, "%s: try again later", answered)
	}
	return errorf(codes.InvalidArgument, "%s: check the loader's address", answered)
}

func (f *webFile) Close() (err error) {
	if f.hangUp != nil {
		f.watchdog.Stop()
		defer f.hangUp()
	}
	if f.body != nil {
		err = f.body.Close()
		f.body = nil
	}
	return err
}
