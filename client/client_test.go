package client_test

// The tests that need a service are in the e2e folder, where they have the real one.

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/client"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func TestDialChecksItsArguments(t *testing.T) {
	for address, valid := range map[string]bool{
		"127.0.0.1:7420": true, "[::1]:7420": true, "[fe80::1%eth0]:7420": true, "assets.test:443": true,
		"": false, "assets.test": false, "assets.test:": false, "assets.test:0": false, "assets.test:70000": false,
		"http://assets.test:7420": false, "unix:/tmp/socket": false, "me@assets.test:7420": false,
	} {
		c, err := client.Dial(address)
		if (err == nil) != valid {
			t.Errorf("Dial(%q) = %v, want valid = %t", address, err, valid)
		}
		if err == nil {
			c.Close()
		}
	}
	if _, err := client.Dial("assets.test:443", client.WithToken("secret\n")); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a token with a line break gave %v, want a refusal that does not repeat it", err)
	}
}

// dialNobody returns a client of a port that hangs up on every connection.
func dialNobody(t *testing.T) *client.Client {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	// A client that retried this would outlast the test's time limit.
	c, err := client.Dial(listener.Addr().String(), client.WithReconnectTime(1<<62))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func callEverything(ctx context.Context, c *client.Client) map[string]error {
	errs := map[string]error{"Jobs": nil, "Assets": nil}
	_, errs["Upload"] = c.Upload(ctx, &voxkilnv1.SourceHeader{}, strings.NewReader("x"), nil)
	_, errs["Validate"] = c.Validate(ctx, &voxkilnv1.SourceHeader{}, strings.NewReader("x"), nil)
	_, errs["Job"] = c.Job(ctx, "1")
	_, errs["Wait"] = c.Wait(ctx, "1")
	_, errs["Manifest"] = c.Manifest(ctx, "a")
	_, errs["Download"] = c.Download(ctx, &voxkilnv1.Artifact{})
	for _, err := range c.Jobs(ctx, nil) {
		errs["Jobs"] = err
	}
	for _, err := range c.Assets(ctx, nil) {
		errs["Assets"] = err
	}
	return errs
}

func TestAServerThatWasNeverReachedIsNotRetried(t *testing.T) {
	for name, err := range callEverything(t.Context(), dialNobody(t)) {
		if !errors.Is(err, client.ErrUnreachable) || status.Code(err) != codes.Unavailable {
			t.Errorf("%s = %v, want ErrUnreachable with the code Unavailable", name, err)
		}
	}
}

func TestAnEndedContextIsRecognisable(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, err := range callEverything(ctx, dialNobody(t)) {
		if !errors.Is(err, context.Canceled) || status.Code(err) != codes.Canceled {
			t.Errorf("%s = %v, want context.Canceled with the code Canceled", name, err)
		}
	}
}
