package recipe_test

import (
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/recipe"
)

func TestLoadoutTotalsComeFromTheProfile(t *testing.T) {
	profiles, err := recipe.ParseProfiles([]byte(`
console: {extends: hero, total-bytes: 300MB, totalTriangles: "4,000,000"}
handheld: {extends: console, max-bytes: 1MB, total_gpu_bytes: 200MB}
watch: {max-bytes: 1MB}
tablet: {extends: mobile, max-bytes: 4MB}
mobile: {max-bytes: 3MB}
`))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string][4]float64{
		"game":     {24e6, 96e6, 512e6, 1e6},
		"console":  {24e6, 300e6, 512e6, 4e6},
		"handheld": {1e6, 300e6, 200e6, 4e6},
		"watch":    {1e6, 24e6, 128e6, 250e3},
		"tablet":   {4e6, 96e6, 512e6, 1e6},
		"Mobile":   {3e6, 24e6, 128e6, 250e3},
	} {
		b, err := profiles.LoadoutBudget(&name)
		got := [4]float64{b.GetAssetBytes(), b.GetTotalBytes(), b.GetTotalGpuBytes(), b.GetTotalTriangles()}
		if err != nil || got != want {
			t.Errorf("%s has %v, %v; want %v", name, got, err, want)
		}
	}
}

func TestWrongTotalsAreExplained(t *testing.T) {
	for text, says := range map[string]string{
		"a: {total-bytes: 0}":       "unlimited",
		"a: {total-triangles: 1.5}": "whole number",
		"a: {total-byts: 1}":        `did you mean "total-bytes"`,
	} {
		if _, err := recipe.ParseProfiles([]byte(text)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q gives %v, want %q", text, err, says)
		}
	}
}
