package server

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"github.com/voxkiln/voxkiln/client"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// withOnePlace runs test on a fake clock, against a front end in memory that takes one upload at a time.
func withOnePlace(t *testing.T, test func(*testing.T, *bufconn.Listener)) {
	synctest.Test(t, func(t *testing.T) {
		config := newConfig(t)
		config.Uploads = 1
		listener := bufconn.Listen(1 << 20)
		background(t, func(ctx context.Context) error { return Serve(ctx, listener, config) })
		test(t, listener)
	})
}

// putSlowly uploads size bytes over HTTP/1, with a pause after each piece, and returns the answer.
func putSlowly(listener *bufconn.Listener, size, piece int, pause time.Duration) answer {
	conn := must(listener.Dial())
	defer conn.Close()
	fmt.Fprintf(conn, "PUT /v1/assets/a/source HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", size)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		for part := range size / piece {
			_, _ = conn.Write(bytes.Repeat([]byte{byte(part)}, piece)) // The answer says what went wrong.
			select {
			case <-time.After(pause):
			case <-ctx.Done():
				return
			}
		}
	}()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, must(io.ReadAll(response.Body))}
}

func putAtOnce(listener *bufconn.Listener) answer { return putSlowly(listener, 100, 100, 0) }

// wantPlaceHeldForThePatience checks that a client which has just begun to upload keeps the place that long, and no longer.
func wantPlaceHeldForThePatience(t *testing.T, listener *bufconn.Listener) {
	t.Helper()
	time.Sleep(DefaultPatience - time.Second)
	if got := putAtOnce(listener); got.status != http.StatusTooManyRequests || got.header.Get("Retry-After") == "" {
		t.Errorf("while the place is held, an upload gets %d, with %v", got.status, got.header)
	}
	time.Sleep(3 * time.Second)
	if got := putAtOnce(listener); got.status != http.StatusAccepted {
		t.Errorf("once the patience is spent, an upload gets %d: %s", got.status, got.body)
	}
}

func TestATrickleIsCutOff(t *testing.T) {
	withOnePlace(t, func(t *testing.T, listener *bufconn.Listener) {
		slow := make(chan answer)
		go func() { slow <- putSlowly(listener, 1_000_000, 1, 100*time.Millisecond) }()
		wantPlaceHeldForThePatience(t, listener)
		if got := <-slow; got.status != http.StatusBadRequest || !strings.Contains(string(got.body), "broke off") {
			t.Errorf("the slow client gets %d: %s", got.status, got.body)
		}
	})
}

func TestASteadyClientMayTakeLongerThanThePatience(t *testing.T) {
	withOnePlace(t, func(t *testing.T, listener *bufconn.Listener) {
		if got := putSlowly(listener, 8*paceBytes, paceBytes, DefaultPatience/3); got.status != http.StatusAccepted {
			t.Errorf("it gets %d: %s", got.status, got.body)
		}
	})
}

func TestAStalledStreamIsCutOff(t *testing.T) {
	withOnePlace(t, func(t *testing.T, listener *bufconn.Listener) {
		dial := func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }
		plain := grpc.WithTransportCredentials(insecure.NewCredentials())
		conn := must(grpc.NewClient("passthrough:///localhost", grpc.WithContextDialer(dial), plain))
		defer conn.Close()
		begin := func() voxkilnv1.AssetService_UploadClient {
			stream := must(voxkilnv1.NewAssetServiceClient(conn).Upload(t.Context()))
			header := &voxkilnv1.UploadRequest_Header{Header: &voxkilnv1.SourceHeader{Asset: "a"}}
			if err := stream.Send(&voxkilnv1.UploadRequest{Part: header}); err != nil {
				t.Fatal(err)
			}
			synctest.Wait()
			return stream
		}

		begin()
		_, err := begin().CloseAndRecv()
		if delay, full := client.RetryAfter(err); !full || delay <= 0 || status.Code(err) != codes.ResourceExhausted {
			t.Errorf("a second upload gives %v", err)
		}
		wantPlaceHeldForThePatience(t, listener)
	})
}
