package store

import (
	"context"
	"io"
	"net"
	"sync"
)

// bulkBytes is how much of a request's body is sent at a time.
const bulkBytes = 256 << 10

var bulkBuffers = sync.Pool{New: func() any { return new([bulkBytes]byte) }}

type dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// A bulkConn sends a body with an eighth of the system calls that net/http makes, and wakes the server as much less often.
type bulkConn struct{ net.Conn }

func (c bulkConn) ReadFrom(body io.Reader) (int64, error) {
	buffer := bulkBuffers.Get().(*[bulkBytes]byte)
	defer bulkBuffers.Put(buffer)
	return io.CopyBuffer(struct{ io.Writer }{c.Conn}, body, buffer[:])
}

func inBulk(dial dialer) dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return bulkConn{conn}, nil
	}
}
