// Package e2e_test runs the voxkiln binary as users do, on real Redis and MinIO.
package e2e_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/sample"
	"github.com/voxkiln/voxkiln/internal/service/launch"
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
	cmd.Stdout, cmd.Stderr, cmd.Dir = &out, &errs, t.TempDir()
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != code {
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
		if process.Kill(); t.Failed() {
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

func clusterEnvironment(t testing.TB) []string {
	s3 := testservers.S3(t)
	return []string{
		"VOXKILN_REDIS=" + testservers.Redis(t), "VOXKILN_S3=" + s3.URL,
		"AWS_ACCESS_KEY_ID=" + s3.AccessKey, "AWS_SECRET_ACCESS_KEY=" + s3.SecretKey,
	}
}

func cluster(t testing.TB, args ...string) (address string) {
	env := clusterEnvironment(t)
	start(t, launch.WorkerReady, env, "worker")
	return serve(t, env, append([]string{"--no-worker"}, args...)...).Announced
}

func inBothModes(t *testing.T, test func(t *testing.T, address string), args ...string) {
	t.Run("embedded", func(t *testing.T) { test(t, embedded(t, args...)) })
	t.Run("cluster", func(t *testing.T) { test(t, cluster(t, args...)) })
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
