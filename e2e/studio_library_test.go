package e2e_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// It runs alone, as views are drawn at a low priority and parallel tests would starve them.
func TestStudioManagesTheLibraryInChromium(t *testing.T) {
	dir := t.TempDir()
	lines := fmt.Sprintf("admin %s name=ann\nread %s\nwrite %s name=bob", tokenOf("admin"), tokenOf("read"), tokenOf("write"))
	args := []string{"--data", dir, "--tokens", writeFile(t, "tokens.txt", []byte(lines))}
	first := serve(t, nil, args...)
	for i, version := range []struct {
		role, filename string
		recipe         *voxkilnv1.Recipe
	}{
		{"admin", "draft.glb", &voxkilnv1.Recipe{Faces: new(uint32(300)), Outputs: []string{"mesh", "preview"}}},
		{"write", "final.glb", &voxkilnv1.Recipe{Faces: new(uint32(2000)), Up: new("+z")}},
	} {
		c := dial(t, first.Announced, client.WithToken(tokenOf(version.role)))
		header := &voxkilnv1.SourceHeader{Asset: "trellis_lamp_post", Filename: version.filename, Recipe: version.recipe}
		header.Tags = []string{"street"}
		job := must(c.Upload(t.Context(), header, bytes.NewReader(model(800+400*i)), nil))
		if job = must(c.Wait(t.Context(), job.Id)); job.Failure != nil {
			t.Fatal(job.Failure)
		}
	}
	must(0, first.Stop())
	addCrates(t, dir)
	must(0, os.RemoveAll(filepath.Join(dir, "index"))) // As in a store of an earlier release.
	driveStudio(t, "library.js", serve(t, nil, args...).Announced, tokenOf("write"))
}

// addCrates publishes the lamp post's files as 26 more assets. A crate's GPU memory falls with its number.
func addCrates(t *testing.T, dir string) {
	s := must(store.OpenDir(dir))
	defer s.Close()
	c := catalog.New(s)
	lamp := must(c.Current(t.Context(), "trellis_lamp_post"))
	for n := 10; n < 36; n++ {
		crate := catalog.Revision{Manifest: proto.CloneOf(lamp.Manifest), Job: catalog.NewID(), Input: lamp.Input}
		crate.Manifest.Asset = fmt.Sprint("crate", n)
		crate.Manifest.Revision = 1
		crate.Manifest.Artifacts[0].GpuBytes = new(float64(100-n) * 1e5)
		crate.Input.Tags = []string{"wood", fmt.Sprint("set ", n%10)}
		if n == 13 {
			for i := range catalog.MostTags - 2 {
				crate.Input.Tags = append(crate.Input.Tags, fmt.Sprint("t", i))
			}
		}
		must(c.Publish(t.Context(), crate))
	}
}
