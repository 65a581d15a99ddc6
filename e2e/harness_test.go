// Package e2e_test runs the voxkiln binary as users do, on real Redis and MinIO.
package e2e_test

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/sample"
	"github.com/voxkiln/voxkiln/internal/service/launch"
	"github.com/voxkiln/voxkiln/internal/service/store"
	"github.com/voxkiln/voxkiln/internal/testkit/testservers"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

var binary string

func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "voxkiln-e2e-"))
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "voxkiln.exe")
	if output, err := exec.Command("go", "build", "-o", binary, "../cmd/voxkiln").CombinedOutput(); err != nil {
		panic(string(output))
	}
	defer testservers.Stop()
	server := must(launch.Start(command(nil, "serve", "--listen", "127.0.0.1:0", "--data", filepath.Join(dir, "data")), launch.Serving))
	defer server.Kill()
	sharedServer = server

	// These tests often wait for other processes, so more of them than there are cores run at once, unless -parallel is given.
	if err := flag.Set("test.parallel", strconv.Itoa(runtime.GOMAXPROCS(0)+2)); err != nil {
		panic(err)
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func model(triangles int) []byte { return must(sample.RawExport(triangles)) }

func command(env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	for _, variable := range os.Environ() { // The developer's own settings stay out.
		if !strings.HasPrefix(variable, "VOXKILN_") && !strings.HasPrefix(variable, "AWS_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// voxkiln runs a command that must exit with code.
func voxkiln(t testing.TB, code int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	cmd := command(nil, args...)
	cmd.Stdout = &out
	cmd.Stderr = &errs
	cmd.Dir = t.TempDir()
	_ = cmd.Run()
	if cmd.ProcessState.ExitCode() != code {
		t.Fatalf("voxkiln %q ended with %v, want %d:\n%s%s", args, cmd.ProcessState, code, &out, &errs)
	}
	return out.String(), errs.String()
}

func decode[M proto.Message](t *testing.T, text string, into M) M {
	t.Helper()
	if err := voxkilnv1.DecodeJSON([]byte(text), into); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return into
}

func start(t testing.TB, ready string, env []string, args ...string) *launch.Process {
	t.Helper()
	process, err := launch.Start(command(env, args...), ready)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		process.Kill()
		if t.Failed() {
			t.Logf("voxkiln %s printed:\n%s", args[0], process.Output())
		}
	})
	return process
}

func serve(t testing.TB, env []string, args ...string) *launch.Process {
	return start(t, launch.Serving, env, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
}

func embedded(t testing.TB, args ...string) (address string) {
	return serve(t, nil, append([]string{"--data", t.TempDir()}, args...)...).Announced
}

var sharedServer *launch.Process

// shared returns an embedded server with the default settings, for a test that keeps to
// asset ids of its own, and counts nothing that others could add to.
func shared(t testing.TB) (address string) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the shared server printed:\n%s", sharedServer.Output())
		}
	})
	return sharedServer.Announced
}

func clusterEnvironment(t testing.TB) []string {
	return environmentOf(testservers.Redis(t), testservers.S3(t))
}

func environmentOf(redis string, s3 store.S3Config) []string {
	return []string{
		"VOXKILN_REDIS=" + redis, "VOXKILN_S3=" + s3.URL,
		"AWS_ACCESS_KEY_ID=" + s3.AccessKey, "AWS_SECRET_ACCESS_KEY=" + s3.SecretKey,
	}
}

func cluster(t testing.TB, args ...string) (address string) {
	env := clusterEnvironment(t)
	start(t, launch.WorkerReady, env, "worker")
	return serve(t, env, append([]string{"--no-worker"}, args...)...).Announced
}

func inBothModes(t *testing.T, test func(t *testing.T, address string), args ...string) {
	for mode, start := range map[string]func(testing.TB, ...string) string{"embedded": embedded, "cluster": cluster} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			test(t, start(t, args...))
		})
	}
}

func dial(t testing.TB, address string, options ...client.Option) *client.Client {
	c := must(client.Dial(address, options...))
	t.Cleanup(func() { c.Close() })
	return c
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
