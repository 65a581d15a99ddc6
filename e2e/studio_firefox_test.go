package e2e_test

import (
	"path/filepath"
	"testing"
)

// It runs alone, as views are drawn at a low priority and parallel tests would starve them.
func TestStudioByKeyboardInFirefoxOnAClusterOverTLS(t *testing.T) {
	certificate, key := selfSigned(t)
	address := cluster(t, "--tokens", tokensFile(t), "--tls-cert", certificate, "--tls-key", key)
	t.Setenv("STUDIO_BROWSER", "firefox")
	driveStudio(t, "main-path.js", "https://"+address, filepath.Dir(writeFile(t, "toadstool.glb", model(1000))))
}
