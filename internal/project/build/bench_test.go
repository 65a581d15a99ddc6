package build

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/outdir"
	"github.com/voxkiln/voxkiln/internal/project"
	"github.com/voxkiln/voxkiln/pipeline"
)

// builtGame has some assets with the default outputs, each with a side file and artifacts of its own. Only the first is really baked.
func builtGame(b *testing.B, assets int) game {
	model := painted("paint.mtl")
	g := newGame(b, project.FileName, "sources: art\noutput: out", "art/0/prop.obj", model, "art/0/paint.mtl", red)
	first := g.build("0/prop baked").Assets[0]
	t := must(openTree(g.project()))
	for i := 1; i < assets; i++ {
		folder := fmt.Sprint(i, "/")
		from := t.records[first.ID].inputs
		from.Source = folder + "prop.obj"
		from.Read = []string{folder + "paint.mtl"}
		from.Files = map[string]string{from.Source: hashOf([]byte(model)), from.Read[0]: hashOf([]byte(red))}
		g.save("art/"+from.Source, model)
		g.save("art/"+from.Read[0], red)
		copied := &pipeline.Result{Manifest: proto.CloneOf(first.After), Files: map[string][]byte{}}
		copied.Manifest.Asset = folder + "prop"
		for _, a := range copied.Manifest.Artifacts {
			data := slices.Concat(must(os.ReadFile(g.path("out/"+outdir.ArtifactPath(a.Sha256)))), []byte(folder))
			a.Sha256 = hashOf(data)
			a.SizeBytes = uint32(len(data))
			copied.Files[a.Name] = data
		}
		must(t.publish(copied, from))
	}
	return g
}

// BenchmarkUnchanged builds 1,000 assets of which none has changed: with no cache, as in a fresh clone, and then with one.
func BenchmarkUnchanged(b *testing.B) {
	g := builtGame(b, 1000)
	time.Sleep(coarsestClock)
	build := func(b *testing.B) {
		if count := must((&Builder{}).Build(b.Context(), g.project())).Count(Unchanged); count != 1000 {
			b.Fatalf("only %d are unchanged", count)
		}
	}
	b.Run("clone", func(b *testing.B) {
		for b.Loop() {
			g.remove(project.LocalFolder)
			build(b)
		}
	})
	b.Run("again", func(b *testing.B) {
		for b.Loop() {
			build(b)
		}
	})
}
