// Package client talks to a voxkiln service over gRPC: it uploads sources,
// follows their jobs, and downloads verified artifacts.
//
// An error from the service has a gRPC code, which
// [google.golang.org/grpc/status.Code] returns: NotFound for an unknown job,
// asset or artifact, and InvalidArgument for a bad recipe or id. When the
// service refuses a source outright, [errors.As] also finds a
// [voxkilnv1.Failure]. A job that fails is no error: its Failure field says why.
//
// A listing of assets, revisions, jobs or batches goes on past stored records
// that the service cannot read, and ends with an error of the code DataLoss.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/peer"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	defaultReconnectTime = time.Minute
	connectTimeout       = 5 * time.Second
	// maxResponseBytes leaves room for a full page of large manifests.
	maxResponseBytes = 64 << 20
)

// A Client is safe for concurrent use.
type Client struct {
	patience
	address string
	token   string
	// tls is nil for plain text.
	tls *tls.Config

	conn    *grpc.ClientConn
	service voxkilnv1.AssetServiceClient
	// web carries the uploads that can resume, and reachedTus is set once the service has answered one.
	web        *http.Transport
	reachedTus atomic.Bool
	// open lasts until Close.
	open context.Context
	end  context.CancelFunc
}

// An Option changes a setting of [Dial].
type Option func(*Client)

// WithToken sends a bearer token with every call. An empty one sends none.
func WithToken(token string) Option {
	return func(c *Client) { c.token = token }
}

// WithTLS encrypts the connection. A nil config trusts the system's authorities.
func WithTLS(config *tls.Config) Option {
	return func(c *Client) { c.tls = cmp.Or(config, &tls.Config{}) }
}

// WithReconnectTime sets how long [Client.Watch], [Client.Wait], [Client.WatchBatch],
// [Client.Submit] and [Client.Download] try to outlast an outage. The default is a minute,
// and zero means that they do not try.
func WithReconnectTime(limit time.Duration) Option {
	return func(c *Client) { c.reconnectTime = limit }
}

// Dial returns a client of the service at address, which is HOST:PORT. It
// connects on the first call, so an error from Dial is
// always about its arguments.
func Dial(address string, options ...Option) (*Client, error) {
	c := &Client{address: address, patience: patience{reconnectTime: defaultReconnectTime}}
	for _, option := range options {
		option(c)
	}
	_, port, _ := net.SplitHostPort(address)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 || strings.ContainsAny(address, "/@?# ") {
		return nil, fmt.Errorf("the server address %q is not HOST:PORT", address)
	}
	if strings.ContainsFunc(c.token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the token holds a space, a line break or a character outside ASCII: copy it again")
	}

	transport := insecure.NewCredentials()
	if c.tls != nil {
		transport = credentials.NewTLS(c.tls)
	}
	c.web = newTransport(c.tls)
	c.open, c.end = context.WithCancel(context.Background())
	retries := backoff.DefaultConfig
	retries.BaseDelay = firstPause
	retries.MaxDelay = longestPause
	conn, err := grpc.NewClient("passthrough:///"+strings.ReplaceAll(address, "%", "%25"),
		grpc.WithTransportCredentials(transport),
		grpc.WithPerRPCCredentials(bearer(c.token)),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: retries, MinConnectTimeout: connectTimeout}),
		// A queued job's stream is silent, so only a ping finds a server that has vanished.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 30 * time.Second}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResponseBytes)),
		grpc.WithWriteBufferSize(chunkBytes),
		grpc.WithUnaryInterceptor(c.call),
		grpc.WithStreamInterceptor(c.openStream),
	)
	if err != nil {
		return nil, fmt.Errorf("dial %q: %w", address, err)
	}
	c.conn = conn
	c.service = voxkilnv1.NewAssetServiceClient(conn)
	return c, nil
}

// Close ends the connection and any calls in progress.
func (c *Client) Close() error {
	c.end()
	c.web.CloseIdleConnections()
	return c.conn.Close()
}

func (c *Client) call(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	var server peer.Peer // It stays empty unless the call gets a connection.
	err := invoke(ctx, method, request, reply, conn, append(options, grpc.Peer(&server))...)
	if err != nil && server.Addr == nil {
		return c.connectError(ctx, err)
	}
	c.reached.Store(true)
	return explain(ctx, err)
}

func (c *Client) openStream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string,
	open grpc.Streamer, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	stream, err := open(ctx, desc, conn, method, options...)
	if err != nil {
		return nil, c.connectError(ctx, err)
	}
	c.reached.Store(true)
	return explainedStream{stream, ctx}, nil
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	if b == "" {
		return nil, nil
	}
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }
