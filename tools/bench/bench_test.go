package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func ran(peak int64, seconds ...int) *trial {
	t := &trial{}
	for _, s := range seconds {
		t.samples = append(t.samples, sample{wall: time.Duration(s) * time.Second, peak: peak})
	}
	return t
}

func TestVerdicts(t *testing.T) {
	absent := &trial{err: &missingError{"peer", "install it"}}
	broken := ran(1, 1)
	broken.err = errors.New("its second run crashed")
	withOthers := row{subject: ran(1, 2), bases: []*trial{ran(1, 4)}, others: []*trial{ran(1, 1), absent}}
	for name, c := range map[string]struct {
		row     row
		target  target
		verdict string
	}{
		"the median, not the mean": {versus(ran(1, 90, 1, 2), ran(1, 4)), target{Time: 0.5}, holds},
		"an even count":            {versus(ran(1, 2, 3), ran(1, 4)), target{Time: 0.5}, missed},
		"the fastest base":         {versus(ran(1, 2), ran(1, 4), ran(1, 3)), target{Time: 0.5}, missed},
		"others decide nothing":    {withOthers, target{Time: 0.5}, holds},
		"fast but large":           {versus(ran(301, 1), ran(1, 4)), target{Time: 0.5, PeakBytes: 300}, missed},
		"a ratio of memory":        {versus(ran(12, 1), ran(1, 1)), target{Time: 12, Memory: 11}, missed},
		"memory alone":             {versus(ran(300, 1)), target{PeakBytes: 300}, holds},
		"memory unknown":           {versus(ran(0, 1), ran(0, 4)), target{Time: 0.5, PeakBytes: 300}, notRun},
		"no target":                {versus(ran(1, 1), ran(1, 1)), target{}, measured},
		"no peer":                  {versus(ran(1, 1), absent), target{Time: 9}, notRun},
		"a failure voids its runs": {versus(broken, ran(1, 4)), target{Time: 9}, failed},
	} {
		c.row.target = c.target
		r := newReport([]row{c.row})
		if got := r.Rows[0].Verdict; got != c.verdict || (r.failures() != nil) != (got == failed) {
			t.Errorf("%s: %q with the error %v, want %q", name, got, r.failures(), c.verdict)
		}
	}
}

func TestTrialsTakeTurns(t *testing.T) {
	b := &bench{ctx: t.Context(), log: io.Discard, runs: 3}
	order := ""
	for _, tool := range []string{"a", "b", "a", "c"} {
		b.add(trial{tool: tool, run: func([]string, string) (sample, error) {
			order += tool
			if order == "abcab" {
				return sample{}, errors.New("it broke")
			}
			return sample{}, nil
		}})
	}
	if err := b.measure(); err != nil || order != "abcabcac" {
		t.Errorf("the order was %s, with the error %v", order, err)
	}
}

func TestPeakIsTheChilds(t *testing.T) {
	t.Parallel()
	const size = 200 * mebibyte
	if os.Getenv("BENCH_TEST_CHILD") != "" {
		runtime.KeepAlive(bytes.Repeat([]byte{1}, size))
		return
	}
	large, _, errLarge := timed(t.Context(), []string{"BENCH_TEST_CHILD=1"}, os.Args[0], "-test.run", t.Name())
	small, _, errSmall := timed(t.Context(), nil, os.Args[0], "-test.run", "^$")
	if err := errors.Join(errLarge, errSmall); err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS != "windows" && (large.peak < size || large.peak > 2*size || small.peak > size/2) {
		t.Errorf("the peaks are %d and %d bytes", large.peak, small.peak)
	}
}

func TestRealCommands(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// With the test's own environment the build reuses its compiled packages, and it links faster without symbols.
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir, "../../cmd/voxkiln", "./inputs")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	voxkiln, generator := filepath.Join(dir, "voxkiln"), filepath.Join(dir, "inputs")
	newBench := func() *bench {
		return &bench{ctx: t.Context(), log: io.Discard, runs: 1, cache: dir, voxkiln: voxkiln, generator: generator}
	}
	model := newBench().generated("small", ".glb", "raw", 200)
	small, err := model.path()
	if err != nil {
		t.Fatal(err)
	}
	invoke := func(args ...string) (string, error) {
		var stdout strings.Builder
		common := []string{"-voxkiln", voxkiln, "-inputs", generator, "-cache", dir, "-peers", dir, "-runs", "2"}
		err := run(t.Context(), append(common, args...), &stdout, io.Discard)
		return stdout.String(), err
	}

	t.Run("a missing peer, and the cluster", func(t *testing.T) {
		t.Parallel()
		stdout, err := invoke("-json", "-rows", "mesh-138,cluster", "-raw138", small, "-models", "2")
		var r report
		if err := errors.Join(err, json.Unmarshal([]byte(stdout), &r)); err != nil || len(r.Rows) != 2 {
			t.Fatalf("%v: %s", err, stdout)
		}
		mesh, cluster := r.Rows[0], r.Rows[1]
		own, native, npm := mesh.Commands[0], mesh.Commands[1], mesh.Commands[2]
		judged := (mesh.Verdict == notRun) == (native.Error != "") // Only some machines have that peer.
		if !judged || len(own.Seconds) != 2 || own.Made != "200 triangles" || !strings.Contains(npm.Error, "npm-peers") {
			t.Errorf("%+v", mesh)
		}
		if cluster.Figures.Time == 0 || slices.ContainsFunc(cluster.Commands, func(s summary) bool { return s.Made != "2 assets" }) {
			t.Errorf("%+v", cluster)
		}
	})

	t.Run("a file that is refused", func(t *testing.T) {
		t.Parallel()
		stdout, err := invoke("-rows", "mesh", "bench_test.go")
		if err == nil || !strings.Contains(stdout, failed) || !strings.Contains(stdout, "UNSUPPORTED") {
			t.Errorf("%v: %s", err, stdout)
		}
		if _, err := invoke("-rows", "mesh,voxles"); err == nil || !strings.Contains(err.Error(), "voxels-512") {
			t.Errorf("a misspelt row gave %v", err)
		}
	})

	t.Run("derived inputs", func(t *testing.T) {
		t.Parallel()
		b := newBench()
		cube := b.own(b.generated("cube", ".vox", "cube", 20), "resample --scale 0.5 --vpm 32 --profile roomy")
		ply := b.own(b.derived(model)("welded.ply", "ply"), "voxelize --vpm 8")
		glb := b.own(b.generated("indexed", ".glb", "indexed", 200), "voxelize --resolution 8")
		if err := errors.Join(b.measure(), cube.err, ply.err, glb.err); err != nil {
			t.Fatal(err)
		}
		if cube.samples[0].made != "1000 voxels" || ply.samples[0].made != glb.samples[0].made {
			t.Errorf("the cube gave %s, the PLY %s and its model %s", cube.samples[0].made, ply.samples[0].made, glb.samples[0].made)
		}
	})

	t.Run("a wrong result is no time", func(t *testing.T) {
		t.Parallel()
		b := newBench()
		for want, triangles := range map[string]string{"over the budget": "61000", "out.glb": ""} {
			peer := b.simplifier(want, "", model, nil, func(_, to, _ string) [][]string {
				if triangles == "" {
					return [][]string{{b.voxkiln, "--help"}}
				}
				return [][]string{{b.generator, "indexed", triangles, to}}
			})
			if _, err := peer.once(); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		out := filepath.Join(dir, "baked")
		if _, _, err := timed(t.Context(), nil, b.voxkiln, "bake", small, "-o", out, "--textures", "none"); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"preview.png", "voxels.vox", "model.glb", "manifest.json"} {
			path := filepath.Join(out, name)
			whole, errRead := os.ReadFile(path)
			_, errWhole := checkBaked(out)
			errCut := os.Truncate(path, 40)
			if _, err := checkBaked(out); err == nil {
				t.Errorf("a cut %s passed", name)
			}
			if err := errors.Join(errRead, errWhole, errCut, os.WriteFile(path, whole, 0o644)); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestStolenTimeIsAShareOfTheTimeWanted(t *testing.T) {
	start, end := parseTicks("cpu  10 10 10 500 0 0 0 7 0 0\ncpu0 1"), parseTicks("cpu  60 20 25 900 3 0 0 32 0 0\ncpu0 9")
	if got, none := end.stolenSince(start), parseTicks("").stolenSince(ticks{}); got != 0.25 || none != 0 {
		t.Errorf("got %v, and %v with no figures", got, none)
	}
}
