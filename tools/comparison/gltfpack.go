package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/voxkiln/voxkiln/internal/look/quality"
)

// gltfpackFlags are its ways to simplify.
var gltfpackFlags = []string{"", "-sv", "-sp", "-sp -sv", "-sp -sv -gn 60", "-sp -sv -gn 180", "-sa"}

// bestGltfpack returns its closest result to the source within the budget, and prints the score of each.
func bestGltfpack(ctx context.Context, script string, glb []byte, source *quality.Reference) (best *entry, err error) {
	dir, err := os.MkdirTemp("", "comparison")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	in := filepath.Join(dir, "in.glb")
	if err := os.WriteFile(in, glb, 0o644); err != nil {
		return nil, err
	}
	bestDb := math.Inf(-1)
	for _, flags := range gltfpackFlags {
		packed, err := gltfpack(ctx, script, in, flags, float64(mostFaces)/float64(source.Model().Faces()))
		if err != nil {
			return nil, err
		}
		q, err := source.Compare(ctx, packed.Model)
		if err != nil {
			return nil, err
		}
		fmt.Printf("%s: %d triangles, %d bytes, %.1f dB\n", packed.title, packed.Faces(), packed.bytes, q.LitDb)
		if packed.Faces() <= mostFaces && packed.bytes <= mostBytes && q.LitDb > bestDb {
			best, bestDb = packed, q.LitDb
		}
	}
	if best == nil {
		return nil, errors.New("gltfpack made nothing within the budget")
	}
	return best, nil
}

// gltfpack raises the limit on error only as far as the faces need, since it deletes pieces that are smaller than that.
func gltfpack(ctx context.Context, script, in, flags string, ratio float64) (packed *entry, err error) {
	out := filepath.Join(filepath.Dir(in), "out.glb")
	for _, limit := range []string{"0.01", "0.02", "0.05", "0.1", "0.2"} {
		args := []string{script, "-i", in, "-o", out, "-si", fmt.Sprintf("%.7f", ratio), "-se", limit}
		if output, err := exec.CommandContext(ctx, "node", append(args, strings.Fields(flags)...)...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("run gltfpack, which `scripts/tools.sh npm-peers` installs: %w: %s", err, output)
		}
		glb, err := os.ReadFile(out)
		if err != nil {
			return nil, err
		}
		packed, err = load(ctx, strings.TrimSpace("gltfpack "+flags), glb)
		if err != nil || packed.Faces() <= mostFaces {
			return packed, err
		}
	}
	return packed, nil
}
