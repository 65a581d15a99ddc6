package e2e_test

import (
	"os"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/cottage"
)

// It runs alone, as views are drawn at a low priority and parallel tests would starve them.
func TestStudioViewerInChromium(t *testing.T) {
	address, library := embedded(t, "--tokens", tokensFile(t)), t.TempDir()
	as := []string{"--server", address, "--token", tokenOf("admin")}
	const settings = "{target-faces: 900, lods: [300], textures: keep, collision: hull, outputs: [mesh, collision, preview]}"
	model, recipe := writeFile(t, "cottage.glb", must(cottage.GLB())), writeFile(t, "cottage.yaml", []byte(settings))
	voxkiln(t, 0, append([]string{"upload", model, "--id", "props/Old: cottage", "--recipe", recipe}, as...)...)
	must(0, os.CopyFS(library, character()))
	voxkiln(t, 0, append([]string{"import", library, "--clips", "anims/*"}, as...)...)
	driveStudio(t, "viewer.js", address, library)
}
