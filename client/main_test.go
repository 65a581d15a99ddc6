package client_test

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/voxkiln/voxkiln/internal/service/launch"
)

// TestMain starts the service that the example needs.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "voxkiln-client-")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "voxkiln.exe")
	build := exec.Command("go", "build", "-o", binary, "../cmd/voxkiln")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		log.Panic(string(output))
	}
	serve := exec.Command(binary, "serve", "--listen", "127.0.0.1:0", "--data", filepath.Join(dir, "data"))
	serve.Env = []string{"TMPDIR=" + dir, "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")} // The developer's own settings stay out.
	service, err := launch.Start(serve, launch.Serving)
	if err != nil {
		log.Panic(err)
	}
	defer service.Kill()
	if err := os.Setenv("VOXKILN_SERVER", service.Announced); err != nil {
		log.Panic(err)
	}
	m.Run()
}
