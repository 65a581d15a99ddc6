package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// The peers aim at the default profile's target, and are held to its most, as voxkiln is.
const targetFaces, maxFaces = 6000, 60000

func onPath(program, remedy string) error {
	if _, err := exec.LookPath(program); err != nil {
		return &missingError{program, remedy}
	}
	return nil
}

const fromDebian = "run `scripts/tools.sh debian-peers`, or put it on PATH"

// script returns the entry of one of npm's peers. Going through npx would add its time to the peer's.
func (b *bench) script(name, entry string) (string, error) {
	path := filepath.Join(b.peers, name, entry)
	if _, err := os.Stat(path); err != nil {
		return "", &missingError{"npm's " + name, "run `scripts/tools.sh npm-peers`"}
	}
	return path, onPath("node", "put Node.js on PATH")
}

func (b *bench) npmGltfpack(in input) *trial {
	script, err := b.script("gltfpack", "cli.js")
	return b.simplifier("npm gltfpack", "-si R -sp -sv", in, err, func(from, to, ratio string) [][]string {
		return [][]string{{"node", script, "-i", from, "-o", to, "-si", ratio, "-sp", "-sv"}}
	})
}

// nativeGltfpack goes without -sp and -sv, which Debian's release lacks.
func (b *bench) nativeGltfpack(in input) *trial {
	return b.simplifier("native gltfpack", "-si R", in, onPath("gltfpack", fromDebian), func(from, to, ratio string) [][]string {
		return [][]string{{"gltfpack", "-i", from, "-o", to, "-si", ratio}}
	})
}

// gltfTransform welds first, as its simplify alone leaves an unwelded model whole.
func (b *bench) gltfTransform(in input) *trial {
	script, err := b.script("@gltf-transform/cli", "bin/cli.js")
	return b.simplifier("glTF-Transform", "weld, then simplify --ratio R --error 1", in, err, func(from, to, ratio string) [][]string {
		return [][]string{{"node", script, "weld", from, to}, {"node", script, "simplify", to, to, "--ratio", ratio, "--error", "1"}}
	})
}

// simplifier is a trial of commands that run one after another, and leave a GLB with fewer triangles.
func (b *bench) simplifier(tool, words string, in input, missing error, commands func(from, to, ratio string) [][]string) *trial {
	simplify := func(paths []string, dir string) (total sample, err error) {
		before, err := trianglesOf(paths[0])
		if err != nil {
			return total, err
		}
		out := filepath.Join(dir, "out.glb")
		for _, command := range commands(paths[0], out, strconv.FormatFloat(min(1, targetFaces/float64(before)), 'f', 7, 64)) {
			s, _, err := timed(b.ctx, nil, command...)
			if err != nil {
				return total, err
			}
			total = sample{wall: total.wall + s.wall, cpu: total.cpu + s.cpu, peak: max(total.peak, s.peak)}
		}
		after, err := trianglesOf(out)
		if after > maxFaces {
			err = fmt.Errorf("it left %d triangles, which is over the budget of %d", after, maxFaces)
		}
		total.made = fmt.Sprint(after, " triangles")
		return total, err
	}
	return b.add(trial{tool: tool, work: words + ", " + in.name, inputs: []input{in}, err: missing, run: simplify})
}

// vdbTool is given the model welded, and writes no file. What it prints is the only sign of its result.
func (b *bench) vdbTool(in input, resolution int) *trial {
	return b.add(trial{
		tool: "vdb_tool", work: fmt.Sprintf("-mesh2ls voxel=1/%d width=1, %s as PLY", resolution, in.name),
		inputs: []input{b.derived(in)("welded.ply", "ply")}, err: onPath("vdb_tool", fromDebian),
		run: func(paths []string, _ string) (sample, error) {
			voxelSize := fmt.Sprint("voxel=", 1/float64(resolution))
			s, output, err := timed(b.ctx, nil, "vdb_tool", "-read", paths[0], "-mesh2ls", voxelSize, "width=1")
			if err == nil && !bytes.Contains(output, []byte("SDF ... completed")) {
				err = fmt.Errorf("vdb_tool made no grid: %s", lastLines(output))
			}
			return s, err
		},
	})
}

var hashLine = regexp.MustCompile(`^\\?[0-9a-f]{64} `)

func (b *bench) sha256sum(in input) *trial {
	return b.add(trial{
		tool: "sha256sum", work: in.name, inputs: []input{in}, err: onPath("sha256sum", "put GNU's coreutils on PATH"),
		run: func(paths []string, _ string) (sample, error) {
			s, output, err := timed(b.ctx, nil, "sha256sum", paths[0])
			if err == nil && !hashLine.Match(output) {
				err = fmt.Errorf("sha256sum printed no hash: %s", lastLines(output))
			}
			return s, err
		},
	})
}
