// Command comparison draws the README's picture: a generated model, beside what gltfpack and voxkiln make of it within one budget.
//
//	scripts/tools.sh npm-peers
//	go run ./tools/comparison docs/comparison.jpg
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image/jpeg"
	"os"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/look/quality"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/sample"
	"github.com/voxkiln/voxkiln/pipeline"
)

const sourceFaces, mostFaces, mostBytes = 137_800, 1000, 100_000

// An entry is one of the models in the picture.
type entry struct {
	title string
	bytes int
	*shade.Model
}

func main() {
	script := flag.String("gltfpack", "scripts/peers/node_modules/gltfpack/cli.js", "the entry of npm's gltfpack")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "comparison: give the JPEG to write")
		os.Exit(2)
	}
	if err := run(context.Background(), *script, flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "comparison:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, script, out string) error {
	glb, err := sample.Indexed(sourceFaces)
	if err != nil {
		return err
	}
	source, err := load(ctx, "Source", glb)
	if err != nil {
		return err
	}
	packed, err := bestGltfpack(ctx, script, glb, quality.NewReference(source.Model))
	if err != nil {
		return err
	}
	baked, err := bake(ctx, glb)
	if err != nil {
		return err
	}
	picture, err := sheet(source, packed, baked)
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, picture, &jpeg.Options{Quality: 85}); err != nil {
		return err
	}
	return os.WriteFile(out, encoded.Bytes(), 0o644)
}

func bake(ctx context.Context, glb []byte) (*entry, error) {
	settings, err := pipeline.Override(nil, map[string]string{
		"faces": fmt.Sprint(mostFaces), "max-bytes": fmt.Sprint(mostBytes), "outputs": "mesh",
	})
	if err != nil {
		return nil, err
	}
	source := pipeline.Source{Name: "toadstool.glb", Data: bytes.NewReader(glb), Size: int64(len(glb))}
	result, err := pipeline.Bake(ctx, source, pipeline.Options{Recipe: settings})
	if err != nil {
		return nil, err
	}
	return load(ctx, "voxkiln", result.Files["model.glb"])
}

func load(ctx context.Context, title string, glb []byte) (*entry, error) {
	in := gltf.Input{Data: bytes.NewReader(glb), Size: int64(len(glb)), Limits: recipe.DefaultLimits()}
	s, _, err := gltf.Read(ctx, in, &fault.Findings{})
	if err != nil {
		return nil, err
	}
	model, err := shade.NewModel(s.Shown(), shade.NewImages())
	return &entry{title, len(glb), model}, err
}
