package e2e_test

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/voxkiln/voxkiln/client"
)

func TestStudioResumesAnUploadInChromium(t *testing.T) {
	const size = 12*mebibyte + 55
	models := t.TempDir()
	// The sizes lie on each side of the point where a hash's padding takes another block.
	sources := map[string][]byte{"dropped": bulky(size, 7), "reloaded": bulky(size+1, 8)}
	must(0, os.CopyFS(models, fstest.MapFS{"dropped.obj": {Data: sources["dropped"]}, "reloaded.obj": {Data: sources["reloaded"]}}))
	address := embedded(t, "--tokens", tokensFile(t))
	proxy := newCutter(t, address, cut{after: 9 * mebibyte}, cut{after: 22 * mebibyte})
	driveStudio(t, "resume.js", proxy.address, models)
	proxy.wantCrossed(t, 2*size, 4*mebibyte) // Chromium repeats a broken request by itself, until it is refused.
	c := dial(t, address, client.WithToken(tokenOf("read")))
	for job, err := range c.Jobs(t.Context(), nil) {
		wantSource(t, must(job, err), sources[job.Asset])
		delete(sources, job.Asset)
	}
	if len(sources) > 0 {
		t.Errorf("%d sources have no job", len(sources))
	}
}
