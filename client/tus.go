package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/anypb"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	// createTimeout outlasts the service's own waits, for another front end and for its store.
	createTimeout = 30 * time.Second
	// continueTimeout is how long bytes wait to be asked for, since a proxy may never pass the word on.
	continueTimeout = 3 * time.Second
	// pingTime is how long a connection may be silent before it is tested, and then how long the test may take.
	pingTime = 15 * time.Second
)

// errNoTus means that the service answers over gRPC, but that something else answers the requests of an upload.
var errNoTus = errors.New("only gRPC reaches the service")

// newTransport speaks HTTP/2, as everything on the way must for gRPC. A nil config is plain text.
func newTransport(config *tls.Config) *http.Transport {
	transport := &http.Transport{
		DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:       config.Clone(),
		TLSHandshakeTimeout:   connectTimeout,
		ExpectContinueTimeout: continueTimeout,
		IdleConnTimeout:       time.Minute,
		Protocols:             &http.Protocols{},
		HTTP2:                 &http.HTTP2Config{SendPingTimeout: pingTime, PingTimeout: pingTime, WriteByteTimeout: 2 * pingTime},
	}
	if config == nil {
		transport.Protocols.SetUnencryptedHTTP2(true)
	} else {
		transport.Protocols.SetHTTP2(true)
		transport.Proxy = http.ProxyFromEnvironment
	}
	return transport
}

// A tusUpload is an upload as the service last described it.
type tusUpload struct {
	location     *url.URL
	size, offset int64
	// job is set once it is finished.
	job string
}

// createUpload starts an upload. Its header has a hash and a key, so a repeat finds the same one.
func (c *Client) createUpload(ctx context.Context, header *voxkilnv1.SourceHeader, size int64) (*tusUpload, error) {
	body, err := protojson.Marshal(header)
	if err != nil {
		return nil, errorf(codes.InvalidArgument, "the header cannot be sent: %v", err)
	}
	upload := &tusUpload{location: &url.URL{Scheme: "http", Host: c.address, Path: "/v1/uploads"}, size: size}
	if c.tls != nil {
		upload.location.Scheme = "https"
	}
	post := func() error {
		limited, cancel := context.WithTimeout(ctx, createTimeout)
		defer cancel()
		request := c.tusRequest(limited, http.MethodPost, upload, io.NopCloser(bytes.NewReader(body)), int64(len(body)))
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Upload-Length", strconv.FormatInt(size, 10))
		return c.exchange(ctx, request, upload)
	}
	err = post()
	if !errors.Is(err, errUnanswered) {
		return upload, err
	}
	// gRPC tells an outage from a proxy that passes nothing else. The service may have come back in between.
	if _, down := c.service.GetService(ctx, &voxkilnv1.GetServiceRequest{}); dropped(down) || ctx.Err() != nil {
		return nil, cmp.Or(down, err)
	}
	err = post()
	if errors.Is(err, errUnanswered) && !c.reachedTus.Load() {
		return nil, errNoTus
	}
	return upload, err
}

// extendUpload sends bytes from the upload's offset on. The error is a dropped one if the upload may go on after createUpload.
func (c *Client) extendUpload(ctx context.Context, upload *tusUpload, more *io.SectionReader, progress func(sent int64)) error {
	before := upload.offset
	body, writer := io.Pipe()
	request := c.tusRequest(ctx, http.MethodPatch, upload, body, more.Size())
	request.Header.Set("Content-Type", "application/offset+octet-stream")
	request.Header.Set("Upload-Offset", strconv.FormatInt(upload.offset, 10))
	request.Header.Set("Expect", "100-continue") // No byte then leaves before the service is ready to keep it.
	answer := make(chan error)
	go func() {
		err := c.exchange(ctx, request, upload)
		_ = body.Close()
		answer <- err
	}()
	unread := copySection(ctx, writer, more, progress)
	_ = writer.CloseWithError(unread)
	err := <-answer
	foreign, _ := errors.AsType[*foreignError](err)
	switch {
	case unread != nil:
		return unread
	case foreign != nil && foreign.refuses():
		return errNoTus
	case status.Code(err) == codes.NotFound, hasReason(err, "ASK_OFFSET"):
		return errorf(codes.Unavailable, "%v", err)
	case err == nil && upload.offset == before:
		return errorf(codes.Unavailable, "the server kept none of the %d bytes that were sent", more.Size())
	}
	return err
}

func (c *Client) tusRequest(ctx context.Context, method string, upload *tusUpload, body io.ReadCloser, size int64) *http.Request {
	request := &http.Request{Method: method, URL: upload.location, Header: http.Header{}, Body: body, ContentLength: size}
	request.Header.Set("Tus-Resumable", "1.0.0")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	return request.WithContext(ctx)
}

// errUnanswered is the cause of an error that is not the service's own answer.
var errUnanswered = errors.New("the service did not answer")

// A foreignError is the status with which something other than the service has answered.
type foreignError struct{ status int }

func (e *foreignError) Error() string { return http.StatusText(e.status) }
func (e *foreignError) Unwrap() error { return errUnanswered }

// refuses reports whether the same request would get the same answer.
func (e *foreignError) refuses() bool {
	passing := e.status == http.StatusRequestTimeout || e.status == http.StatusTooManyRequests
	return e.status == http.StatusNotImplemented || e.status < http.StatusInternalServerError && !passing
}

// exchange makes a request, and brings the upload up to date with its answer.
func (c *Client) exchange(ctx context.Context, request *http.Request, upload *tusUpload) error {
	response, err := c.web.RoundTrip(request)
	if ctx.Err() != nil && err != nil {
		return contextError(ctx)
	} else if err != nil {
		return &callError{status.Newf(codes.Unavailable, "the upload to %s broke off (%v)", c.address, err), errUnanswered}
	}
	defer response.Body.Close()
	foreign := &callError{
		status.Newf(codes.Unavailable, "%s answered the upload with the status %d", c.address, response.StatusCode),
		&foreignError{response.StatusCode},
	}
	if response.Header.Get("Tus-Resumable") == "" {
		return foreign
	}
	c.reached.Store(true)
	c.reachedTus.Store(true)
	if response.StatusCode >= http.StatusMultipleChoices {
		return explain(ctx, statusIn(response))
	}
	if location, err := response.Location(); err == nil {
		upload.location = upload.location.ResolveReference(&url.URL{Path: location.Path}) // The token goes to no other host.
	}
	upload.job = response.Header.Get("Voxkiln-Job")
	upload.offset, err = strconv.ParseInt(response.Header.Get("Upload-Offset"), 10, 64)
	if err != nil || upload.offset < 0 || upload.offset >= upload.size && upload.job == "" {
		return foreign
	}
	return nil
}

// statusIn returns the error in a response's body as gRPC would have given it.
func statusIn(response *http.Response) error {
	var body struct {
		Code, Message string
		Details       []json.RawMessage
	}
	err := json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&body)
	if err != nil || code.Code_value[body.Code] == 0 {
		return status.Errorf(codes.Unavailable, "the server's answer, of the status %d, broke off", response.StatusCode)
	}
	failed := &statuspb.Status{Code: code.Code_value[body.Code], Message: body.Message}
	for _, text := range body.Details {
		if detail := new(anypb.Any); protojson.Unmarshal(text, detail) == nil {
			failed.Details = append(failed.Details, detail)
		}
	}
	return status.ErrorProto(failed)
}

func hasReason(err error, reason string) bool {
	return slices.ContainsFunc(status.Convert(err).Details(), func(detail any) bool {
		info, ok := detail.(*errdetails.ErrorInfo)
		return ok && info.Reason == reason
	})
}
