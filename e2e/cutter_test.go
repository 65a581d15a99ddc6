package e2e_test

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// A cutter is a TCP proxy that breaks connections, and counts the bytes that clients have sent through it.
type cutter struct {
	address string
	crossed atomic.Int64
	// cuts has a value after each cut.
	cuts chan struct{}

	mu     sync.Mutex
	target string
	// plan holds the cuts to come.
	plan []cut
}

// A cut breaks the connection that carries a certain byte.
type cut struct {
	after int64
	// next, if set, is where later connections go.
	next string
	// silent leaves the server's side open, as when a laptop changes networks.
	silent bool
	// first, if set, runs while the connection is held still.
	first func()
}

func newCutter(t *testing.T, target string, plan ...cut) *cutter {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	c := &cutter{address: listener.Addr().String(), target: target, plan: plan, cuts: make(chan struct{}, len(plan))}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go c.carry(t, conn)
		}
	}()
	return c
}

func (c *cutter) carry(t *testing.T, client net.Conn) {
	defer client.Close()
	c.mu.Lock()
	target := c.target
	c.mu.Unlock()
	conn, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	server := conn.(*net.TCPConn)
	_ = server.SetWriteBuffer(64 << 10) // Bytes that wait here are counted, though the server may never ask for them.
	go func() {
		_, _ = io.Copy(client, server)
		client.Close()
		_, _ = io.Copy(io.Discard, server) // To close it with bytes unread would reset it, and lose some that were counted.
		server.Close()
	}()
	for buffer := make([]byte, 32<<10); ; {
		n, err := client.Read(buffer)
		_, _ = server.Write(buffer[:n]) // If the server has gone, the other direction closes the client.
		if due, found := c.count(n); found {
			if due.first != nil {
				due.first()
			}
			client.Close()
			c.cuts <- struct{}{}
			if due.silent {
				<-t.Context().Done()
			}
		} else if err == nil {
			continue
		}
		_ = server.CloseWrite()
		return
	}
}

// count returns the cut that some more bytes make due.
func (c *cutter) count(n int) (due cut, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if crossed := c.crossed.Add(int64(n)); len(c.plan) == 0 || crossed < c.plan[0].after {
		return cut{}, false
	}
	due, c.plan = c.plan[0], c.plan[1:]
	if due.next != "" {
		c.target = due.next
	}
	return due, true
}

// wantCrossed checks that every cut was made, and that the bytes which crossed are from least to least plus slack.
func (c *cutter) wantCrossed(t *testing.T, least, slack int) {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	extra := int(c.crossed.Load()) - least
	t.Logf("%d bytes crossed, which is %d more than %d", c.crossed.Load(), extra, least)
	if len(c.plan) > 0 || extra < 0 || extra > slack {
		t.Errorf("%d cuts were not made, and %d bytes more than %d crossed; want at most %d more", len(c.plan), extra, least, slack)
	}
}
