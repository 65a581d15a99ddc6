package main

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const mebibyte = 1 << 20

// A target holds a row's ceilings. Those that are 0 do not apply.
type target struct {
	// Time and Memory are ratios to the base's.
	Time      float64 `json:"time,omitempty"`
	Memory    float64 `json:"memory,omitempty"`
	PeakBytes float64 `json:"peakBytes,omitempty"`
}

// A row compares a trial with the fastest of its bases. The others are shown, and decide nothing.
type row struct {
	name          string
	target        target
	subject       *trial
	bases, others []*trial
}

// A plan makes a row, which registers its trials, only if that is chosen.
type plan struct {
	name   string
	target target
	row    func() row
}

const meshOnly = "bake --outputs mesh --textures none"

func (b *bench) simplifying(in input, words string) func() row {
	return func() row {
		r := versus(b.own(in, words), b.nativeGltfpack(in))
		r.others = []*trial{b.npmGltfpack(in), b.gltfTransform(in)}
		return r
	}
}

func (b *bench) voxelising(in input, resolution int, words string) func() row {
	return func() row {
		return versus(b.own(in, fmt.Sprintf("voxelize --resolution %d %s", resolution, words)), b.vdbTool(in, resolution))
	}
}

func versus(subject *trial, bases ...*trial) row { return row{subject: subject, bases: bases} }

// targets are the rows that voxkiln is held to.
func (b *bench) targets() []plan {
	raw138, raw830 := b.rawExport("raw138", b.raw138, 137_800), b.rawExport("raw830", b.raw830, 830_000)
	hulls := raw138
	if b.hulls != "" {
		hulls = given(filepath.Base(b.hulls), b.hulls)
	}
	return []plan{
		{"mesh-138", target{Time: 0.9}, b.simplifying(raw138, meshOnly)},
		{"mesh-830", target{Time: 0.5, PeakBytes: 200 * mebibyte}, b.simplifying(raw830, meshOnly)},
		{"bake-138", target{Time: 3}, b.simplifying(raw138, "bake")},
		{"bake-830", target{Time: 1.2, PeakBytes: 450 * mebibyte}, b.simplifying(raw830, "bake")},
		{"voxels-512", target{Time: 0.15}, b.voxelising(raw138, 512, "--fill surface")},
		{"voxels-256", target{Time: 0.3}, b.voxelising(raw138, 256, "--fill solid")},
		{"voxels-2048", target{PeakBytes: 1024 * mebibyte}, func() row {
			return versus(b.own(raw138, "voxelize --resolution 2048 --fill surface --profile roomy"))
		}},
		{"resample", target{Time: 3}, func() row {
			cube := b.generated("cube256", ".vox", "cube", 256)
			return versus(b.own(cube, "resample --scale 0.1926 --vpm 32"), b.sha256sum(cube))
		}},
		{"hulls", target{Time: 0.1}, b.decomposing(hulls)},
		{"fbx", target{Time: 0.5}, func() row {
			hills := b.generated("hills100", ".fbx", "fbx", 100)
			return versus(b.own(hills, "bake --outputs mesh"), b.fbx2gltf(hills))
		}},
		{"tenfold", target{Time: 12, Memory: 11}, func() row {
			return versus(b.own(b.generated("indexed8300", ".glb", "indexed", 8_300_000), "bake"),
				b.own(b.generated("indexed830", ".glb", "indexed", 830_000), "bake"))
		}},
		{"threads", target{Time: 1 / 1.6}, func() row {
			return versus(b.own(raw830, "bake", "GOMAXPROCS=2"), b.own(raw830, "bake", "GOMAXPROCS=1"))
		}},
		{"cluster", target{Time: 1.2}, func() row {
			models := b.variants(raw138)
			return versus(b.clustered(models), slices.Compact([]*trial{b.locally(models, 1), b.locally(models, runtime.NumCPU())})...)
		}},
	}
}

// comparisons are the rows for a user's own files, which have no targets.
func (b *bench) comparisons(paths []string) (plans []plan) {
	for _, path := range paths {
		in := given(path, path)
		name := filepath.Base(path)
		plans = append(plans,
			plan{name: "mesh " + name, row: b.simplifying(in, meshOnly)},
			plan{name: "bake " + name, row: b.simplifying(in, "bake")},
			plan{name: "hulls " + name, row: b.decomposing(in)},
			plan{name: "voxels-512 " + name, row: b.voxelising(in, 512, "--fill surface --profile roomy")},
			plan{name: "voxels-256 " + name, row: b.voxelising(in, 256, "--fill solid --profile roomy")},
		)
	}
	return plans
}

// choose makes the rows whose names start with a word of the list.
func choose(plans []plan, list string) (rows []row, err error) {
	words := strings.Split(list, ",")
	var names []string
	for _, p := range plans {
		names = append(names, p.name)
		if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(p.name, word) }) {
			r := p.row()
			r.name = p.name
			r.target = p.target
			rows = append(rows, r)
		}
	}
	for _, word := range words {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, word) }) {
			return nil, fmt.Errorf("no row is named %q: there are %s", word, strings.Join(names, ", "))
		}
	}
	return rows, nil
}
