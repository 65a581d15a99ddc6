package client

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 2 * time.Second
)

// An outage paces the attempts to reopen a stream. Its zero value is no outage.
type outage struct {
	start time.Time
	pause time.Duration
}

// A patience is how long to try to outlast an outage of one server.
type patience struct {
	reconnectTime time.Duration
	// reached is set once a call has got through, after which a failure to
	// connect is more likely a restart than a wrong address.
	reached atomic.Bool
}

// await pauses after err, and returns nil if the stream is worth reopening.
func (c *patience) await(ctx context.Context, o *outage, err error) error {
	if o.start.IsZero() {
		*o = outage{start: time.Now(), pause: firstPause}
	}
	if !dropped(err) || !c.reached.Load() || time.Since(o.start) >= c.reconnectTime {
		return err
	}
	defer func() { o.pause = min(2*o.pause, longestPause) }()
	return pause(ctx, o.pause)
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return contextError(ctx)
	}
}

func dropped(err error) bool {
	// gRPC reports a stream that a proxy has reset as Internal.
	code := status.Code(err)
	return code == codes.Unavailable || code == codes.Internal && strings.Contains(err.Error(), "RST_STREAM")
}
