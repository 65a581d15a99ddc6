package e2e_test

import (
	"bufio"
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/service/server"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func tokenOf(role string) string { return role + "-0123456789abcdef" }

func tokensFile(t *testing.T) string {
	const format = "\uFEFF# The team\r\nread %s # the game\r\n\r\nWrite\t%s\r\nadmin %s"
	text := fmt.Sprintf(format, tokenOf("read"), tokenOf("write"), tokenOf("admin"))
	return writeFile(t, "tokens.txt", []byte(text))
}

// calls lists every RPC with its route and the least role, where "public" is read unless anyone may.
var calls = []struct{ rpc, route, role string }{
	{"Upload", "PUT /v1/assets/a/source?faces=0", "write"},
	{"Validate", "POST /v1/validations?faces=0", "write"},
	{"ResolveRecipe", "POST /v1/recipes:resolve", "read"},
	{"ReadRecipe", "POST /v1/recipes:read", "read"},
	{"LookUpAssets", "POST /v1/assets:lookUp", "read"},
	{"GetJob", "GET /v1/jobs/a", "read"},
	{"ListJobs", "GET /v1/jobs", "read"},
	{"WatchJob", "GET /v1/jobs/a/events", "read"},
	{"CancelJob", "POST /v1/jobs/a/cancel", "write"},
	{"RetryJob", "POST /v1/jobs/a/retry", "write"},
	{"RenderViews", "POST /v1/assets/a/views", "read"},
	{"GetService", "GET /v1/service", "read"},
	{"GetManifest", "GET /v1/assets/a/manifest", "public"},
	{"Download", "GET /v1/artifacts/a", "public"},
	{"GetManifest", "GET /v1/assets/-/manifest?id=a", "public"},
	{"CheckLoadout", "POST /v1/loadouts:check", "public"},
	{"ListAssets", "GET /v1/assets", "read"},
	{"ListRevisions", "GET /v1/assets/a/revisions", "read"},
	{"Rollback", "POST /v1/assets/a/rollback", "write"},
	{"TagAsset", "POST /v1/assets/a/tags", "write"},
	{"DeleteAsset", "DELETE /v1/assets/%2F", "admin"},
	{"PlanReexport", "POST /v1/batches:plan", "read"},
	{"StartReexport", "POST /v1/batches", "write"},
	{"GetBatch", "GET /v1/batches/a", "read"},
	{"ListBatches", "GET /v1/batches", "read"},
	{"ListBatchItems", "GET /v1/batches/a/items", "read"},
	{"CancelBatch", "POST /v1/batches/a/cancel", "write"},
	{"ResumeBatch", "POST /v1/batches/a/resume", "write"},
	{"CollectGarbage", "POST /v1/store:collect", "admin"},
	{"Verify", "POST /v1/store:verify", "admin"},
	{"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", "GET /metrics", "read"},
	{"/grpc.health.v1.Health/Check", "GET /healthz", "none"},
	{"/grpc.health.v1.Health/List", "GET /readyz", "none"},
	{"/grpc.health.v1.Health/Watch", "GET /", "none"},
}

func TestEveryCallWithEachRoleAndWithNone(t *testing.T) {
	t.Parallel()
	methods := voxkilnv1.File_voxkiln_v1_service_proto.Services().Get(0).Methods()
	for i := range methods.Len() {
		name := string(methods.Get(i).Name())
		if !slices.ContainsFunc(calls, func(c struct{ rpc, route, role string }) bool { return c.rpc == name }) {
			t.Errorf("the table lacks %s", name)
		}
	}
	ranks := []string{"none", "read", "write", "admin"}
	for _, public := range []bool{false, true} {
		publicRead := fmt.Sprint("--public-read=", public)
		front := serve(t, nil, "--data", t.TempDir(), "--log-level", "debug", "--tokens", tokensFile(t), publicRead)
		conn := must(grpc.NewClient(front.Announced, grpc.WithTransportCredentials(insecure.NewCredentials())))
		defer conn.Close()
		for _, c := range calls {
			least := slices.Index(ranks, strings.Replace(c.role, "public", map[bool]string{true: "none", false: "read"}[public], 1))
			for rank, role := range append(ranks, "wrong") {
				want := "allowed"
				if role == "wrong" || role == "none" && least > 0 {
					want = "unauthenticated"
				} else if rank < least {
					want = "denied"
				}
				rpc := tryRPC(t, conn, c.rpc, role)
				route := tryRoute(t, front.Announced, c.route, role)
				if rpc != want || route != want {
					t.Errorf("with %s and the role %s, %s is %s and %s is %s; want %s", publicRead, role, c.rpc, rpc, c.route, route, want)
				}
			}
		}
		if strings.Contains(front.Output(), "0123456789abcdef") {
			t.Errorf("the log has a token:\n%s", front.Output())
		}
	}
}

func tryRPC(t *testing.T, conn *grpc.ClientConn, method, role string) string {
	ctx := t.Context()
	if role != "none" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+tokenOf(role))
	}
	if !strings.HasPrefix(method, "/") {
		method = "/voxkiln.v1.AssetService/" + method
	}
	stream := must(conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method))
	_ = stream.SendMsg(&emptypb.Empty{}) // The answer says what went wrong.
	_ = stream.CloseSend()
	switch code := status.Code(stream.RecvMsg(&emptypb.Empty{})); code {
	case codes.Unauthenticated:
		return "unauthenticated"
	case codes.PermissionDenied:
		return "denied"
	case codes.OK, codes.InvalidArgument, codes.NotFound:
		return "allowed"
	default:
		return code.String()
	}
}

func tryRoute(t *testing.T, address, route, role string) string {
	method, path, _ := strings.Cut(route, " ")
	request := must(http.NewRequestWithContext(t.Context(), method, "http://"+address+path, nil))
	if role != "none" {
		request.Header.Set("Authorization", "bearer "+tokenOf(role))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	switch ours := response.Header.Get("Content-Type") == "application/json"; {
	case response.StatusCode == http.StatusUnauthorized:
		return "unauthenticated"
	case response.StatusCode == http.StatusForbidden:
		return "denied"
	case response.StatusCode == http.StatusOK || ours && response.StatusCode < http.StatusMethodNotAllowed:
		return "allowed"
	}
	return response.Status
}

func selfSigned(t *testing.T) (certificate, keyFile string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	loopback := []net.IP{net.IPv4(127, 0, 0, 1)}
	own := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: loopback}
	signed := must(x509.CreateCertificate(rand.Reader, own, own, key.Public(), key))
	certificate = writeFile(t, "cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))
	keyFile = writeFile(t, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}))
	return certificate, keyFile
}

func TestTLSAndCeilings(t *testing.T) {
	t.Parallel()
	certificate, keyFile := selfSigned(t)
	address := embedded(t, "--tokens", tokensFile(t), "--tls-cert", certificate, "--tls-key", keyFile)
	path := writeFile(t, "a.glb", model(200))
	upload := func(code int, role string, args ...string) string {
		line := []string{"upload", path, "--outputs", "voxels", "--server", address, "--tls-ca", certificate, "--token", tokenOf(role)}
		_, stderr := voxkiln(t, code, append(line, args...)...)
		return stderr
	}
	upload(0, "write", "--faces", "60000")
	upload(0, "admin", "--faces", "60001")
	contains(t, upload(2, "write", "--faces", "60001"), "60,000", "admin")
	contains(t, upload(2, "write", "--profile", "mobile", "--max-bytes", "3MB"), "max-bytes")
	contains(t, upload(2, "read"), "write role")
	_, stderr := voxkiln(t, 3, "jobs", "--server", address)
	contains(t, stderr, "https://")
	_, stderr = voxkiln(t, 3, "jobs", "--server", "https://"+address)
	contains(t, stderr, "certificate")
	_, stderr = voxkiln(t, 2, "serve", "--tokens", writeFile(t, "swapped", []byte(tokenOf("admin")+" admin")))
	contains(t, stderr, "line 1")
	if strings.Contains(stderr, tokenOf("admin")) {
		t.Errorf("the error repeats a token: %s", stderr)
	}
}

func TestOnlyListedSitesMayCall(t *testing.T) {
	t.Parallel()
	const game, other = "https://game.example", "https://other.example"
	address := embedded(t, "--cors-origin", game+"/", "--allow-unauthenticated", "--allow-host", "assets.example")
	for host, status := range map[string]int{"Assets.example:80": 200, "voxkiln": 200, "[fd00::1]:7420": 200, "other.example": 403} {
		call(t, status, "GET "+address+"/v1/assets", nil, "Host", host)
	}
	for origin, allowed := range map[string]string{game: game, other: ""} {
		asking := []string{"Origin", origin, "Access-Control-Request-Method", "PUT", "Access-Control-Request-Headers", "authorization"}
		_, preflight := call(t, 204, "OPTIONS "+address+"/v1/assets/a/source", nil, asking...)
		_, read := call(t, 200, "GET "+address+"/v1/assets", nil, "Origin", origin)
		if a, b := preflight.Get("Access-Control-Allow-Origin"), read.Get("Access-Control-Allow-Origin"); a != allowed || b != allowed {
			t.Errorf("%s is answered with %q and %q", origin, a, b)
		}
	}
	call(t, 200, "POST "+address+"/v1/store:collect?dryRun=true", nil, "Origin", game)
	call(t, 403, "POST "+address+"/v1/store:collect", nil, "Origin", other)
	call(t, 400, "POST "+address+"/v1/store:collect?dryrun=true", nil)
	call(t, 400, "POST "+address+"/v1/store:collect", []byte(`{"dry":true}`))
}

// beginUpload sends the head of an upload, and returns once the server has given it a place.
func beginUpload(t *testing.T, address string) (net.Conn, *bufio.Reader) {
	conn := must(net.Dial("tcp", address))
	t.Cleanup(func() { conn.Close() })
	fmt.Fprint(conn, "PUT /v1/assets/a/source HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 1000000\r\n\r\n")
	answers := bufio.NewReader(conn)
	contains(t, must(answers.ReadString('\n')), "100")
	return conn, answers
}

// The server's own tests, which can move time, cover the rule. This one covers the flag.
func TestClientTimeoutCutsOffASilentClient(t *testing.T) {
	t.Parallel()
	conn, answers := beginUpload(t, embedded(t, "--client-timeout", "3s"))
	_ = conn.SetReadDeadline(time.Now().Add(server.DefaultPatience - time.Second))
	rest, _ := io.ReadAll(answers)
	contains(t, string(rest), "400 Bad Request", "broke off")
}

func TestUploadsAreLimitedAndSubmitWaitsForAPlace(t *testing.T) {
	t.Parallel()
	address := embedded(t, "--client-timeout", "1h", "--max-uploads", "1")
	holder, _ := beginUpload(t, address)
	source := model(200)
	if _, header := call(t, 429, "PUT "+address+"/v1/assets/b/source", source); header.Get("Retry-After") == "" {
		t.Error("there is no time to retry after")
	}
	c := dial(t, address)
	_, err := c.Upload(t.Context(), &voxkilnv1.SourceHeader{Asset: "c"}, bytes.NewReader(source), nil)
	if delay, full := client.RetryAfter(err); !full || delay <= 0 || status.Code(err) != codes.ResourceExhausted {
		t.Errorf("a second upload gives %v", err)
	}

	// The place is freed only once Submit has been refused, which it shows by starting again.
	body := &rereadSource{Reader: bytes.NewReader(source), reread: func() { holder.Close() }}
	must(c.Submit(t.Context(), &voxkilnv1.SourceHeader{Asset: "d"}, io.NewSectionReader(body, 0, body.Size()), nil))
}

// A rereadSource calls reread whenever its start is read again.
type rereadSource struct {
	*bytes.Reader
	reread  func()
	started bool
}

func (s *rereadSource) ReadAt(p []byte, offset int64) (int, error) {
	if offset == 0 && s.started {
		s.reread()
	}
	s.started = true
	return s.Reader.ReadAt(p, offset)
}
