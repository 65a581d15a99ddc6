package launch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ErrMissing means that a server is not installed.
var ErrMissing = errors.New("not on PATH or in .tools/bin")

// A Server is Redis or MinIO on a free loopback port, with generated credentials.
type Server struct {
	*Process
	// URL is redis://:PASSWORD@HOST:PORT/0 or http://HOST:PORT.
	URL string
	// AccessKey and SecretKey are MinIO's.
	AccessKey, SecretKey string
}

// RedisDatabases is how many databases the server of [Redis] has, numbered from 0.
const RedisDatabases = 256

// Redis starts an empty Redis or Valkey that keeps nothing on disk. Each of settings is a line of its configuration.
func Redis(settings ...string) (*Server, error) {
	program, err := find("redis-server", "valkey-server")
	if err != nil {
		return nil, err
	}
	password := rand.Text()
	return onFreePort(func(port int) (*Server, error) {
		// Settings go through stdin, since other users can read a command line.
		cmd := exec.Command(program, "-")
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`bind 127.0.0.1
port %d
requirepass %s
databases %d
save ""
dbfilename never-written.rdb
maxmemory-policy noeviction
%s
`, port, password, RedisDatabases, strings.Join(settings, "\n")))
		process, err := Start(cmd, "Ready to accept connections")
		return &Server{Process: process, URL: fmt.Sprintf("redis://:%s@127.0.0.1:%d/0", password, port)}, err
	})
}

// Sentinel starts a Redis Sentinel with these lines of configuration, which it keeps in dir.
func Sentinel(dir string, settings ...string) (*Server, error) {
	program, err := find("redis-server", "valkey-server")
	if err != nil {
		return nil, err
	}
	password := rand.Text()
	return onFreePort(func(port int) (*Server, error) {
		path := filepath.Join(dir, "sentinel.conf")
		text := fmt.Sprintf("bind 127.0.0.1\nport %d\nrequirepass %s\n%s\n", port, password, strings.Join(settings, "\n"))
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return nil, err
		}
		process, err := Start(exec.Command(program, path, "--sentinel"), "Sentinel ID is")
		return &Server{Process: process, URL: fmt.Sprintf("redis://:%s@127.0.0.1:%d", password, port)}, err
	})
}

// NoMD5 is the flag with which MinIO gives objects random ETags, and not their MD5s. voxkiln reads
// nothing into an ETag, and MinIO still checks each write against the SHA-256 in its signature.
const NoMD5 = "--no-compat"

// MinIO starts a MinIO that keeps its data under dir, and contacts no other host.
func MinIO(dir string, flags ...string) (*Server, error) {
	program, err := find("minio")
	if err != nil {
		return nil, err
	}
	accessKey, secretKey := rand.Text()[:20], rand.Text()
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "MINIO_") })
	env = append(env, "MINIO_ROOT_USER="+accessKey, "MINIO_ROOT_PASSWORD="+secretKey,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off")
	return onFreePort(func(port int) (*Server, error) {
		address := fmt.Sprintf("127.0.0.1:%d", port)
		args := []string{"--address", address, "--certs-dir", filepath.Join(dir, "certs"), filepath.Join(dir, "data")}
		cmd := exec.Command(program, slices.Concat([]string{"server"}, flags, args)...)
		cmd.Env = env
		process, err := Start(cmd, "API: http://"+address)
		return &Server{Process: process, URL: "http://" + address, AccessKey: accessKey, SecretKey: secretKey}, err
	})
}

// onFreePort tries a few ports, since another process can take one before the server binds it.
func onFreePort(start func(port int) (*Server, error)) (*Server, error) {
	for tries := 1; ; tries++ {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, fmt.Errorf("find a free port: %w", err)
		}
		port := listener.Addr().(*net.TCPAddr).Port
		listener.Close()
		server, err := start(port)
		if err == nil {
			return server, nil
		}
		if tries == 3 || !errors.Is(err, errExited) {
			return nil, err
		}
	}
}

// find returns the first of the programs that is on PATH or in the checkout's .tools folder.
func find(names ...string) (string, error) {
	candidates := slices.Clone(names)
	if root, ok := checkout(); ok {
		for _, name := range names {
			candidates = append(candidates, filepath.Join(root, ".tools", "bin", name))
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is %w: run `make tools` to install it", strings.Join(names, " or "), ErrMissing)
}

// checkout returns the nearest folder with a go.mod, from the working directory up.
func checkout() (string, bool) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, true
		}
	}
	return "", false
}
