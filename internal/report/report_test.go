package report_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/report"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

type manifests = map[string]*voxkilnv1.Manifest

func weighing(size uint32, findings ...*voxkilnv1.Finding) *voxkilnv1.Manifest {
	return &voxkilnv1.Manifest{Findings: findings, Artifacts: []*voxkilnv1.Artifact{
		{Kind: "mesh", Sha256: fmt.Sprint(size), SizeBytes: size, Triangles: new(uint32(10)), DrawCalls: new(uint32(1))},
		{Kind: "preview", Sha256: fmt.Sprint("preview ", size)},
	}}
}

const hostile = "a|`b` <img src=x> @ann\n[c](d)"

func build() *report.Build {
	warning := &voxkilnv1.Finding{Code: "FACES_RAISED", Severity: "warning", Message: "<script>"}
	return &report.Build{
		Earlier: manifests{
			"same": weighing(5000), "a little": weighing(1000), "much": weighing(1000), "less": weighing(9000), "gone": weighing(7000),
		},
		Now: manifests{
			"same": weighing(5000, warning), "a little": weighing(1100), "much": weighing(3000, warning), "less": weighing(2000),
			hostile: weighing(4000),
		},
		Failures: map[string]string{"broken": "it is cut short; export it again"},
		Loadouts: []report.Loadout{{Name: "level", Result: &voxkilnv1.CheckLoadoutResponse{
			Items: []*voxkilnv1.LoadoutSlot{{Asset: "broken", Message: "it is not there"}},
		}}},
	}
}

func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
		rest = after
	}
}

func TestMarkdownListsWhatDiffersWithTheWorstFirst(t *testing.T) {
	text := string(build().Markdown())
	inOrder(t, text, "1 failed, 2 grew, 1 new, 1 changed, 1 removed, 1 unchanged", "| Total | 15.1 KB (-7.9 KB) |",
		"**Failed:** `broken` `it is cut short; export it again`", "| `level` | fails |", "`broken: it is not there`",
		"| `much` | grew | 3.0 KB (+2.0 KB) |", "| `a little` | grew |", "| `` a\\|`b` <img src=x> @ann [c](d) `` | new | 4.0 KB |",
		"| `less` | changed | 2.0 KB (-7.0 KB) |", "| `gone` | removed |", "- `much` `FACES_RAISED: <script>`")
	if strings.Contains(text, "same") {
		t.Errorf("it lists an asset that has not changed:\n%s", text)
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	b := &report.Build{Now: manifests{}}
	for i := range 5000 {
		b.Now[fmt.Sprint("props/", i)] = weighing(1000)
	}
	if text := b.Markdown(); len(text) > 65_536 || !bytes.Contains(text, []byte("more lines are left out")) {
		t.Errorf("it has %d bytes, and ends with %q", len(text), text[len(text)-100:])
	}
}

func TestThePageHoldsItsPicturesAndKeepsTextAsText(t *testing.T) {
	var preview bytes.Buffer
	_ = png.Encode(&preview, image.NewNRGBA(image.Rect(0, 0, 512, 256)))
	page, err := build().HTML(func(a *voxkilnv1.Artifact) ([]byte, error) {
		if a.Sha256 == "preview 2000" {
			return nil, errors.New("it is gone")
		}
		return preview.Bytes(), nil
	})
	text := string(page)
	inOrder(t, text, "level", "it is not there", "it is cut short", "much", "&lt;script&gt;", "&lt;img src=x&gt;", "gone", "same")
	pictures := strings.Count(text, `<img src="data:image/jpeg;base64,`)
	if err != nil || pictures != 4 || strings.Count(text, "<img") != 4 {
		t.Errorf("it has %d pictures, with the error %v", pictures, err)
	}
}

func TestThePageGivesAFailedAssetFiguresOnlyFromItsLastGoodResult(t *testing.T) {
	b := &report.Build{Now: manifests{"old": weighing(5000)}, Failures: map[string]string{"never": "it is empty", "old": "it is cut short"}}
	page, _ := b.HTML(func(*voxkilnv1.Artifact) ([]byte, error) { return nil, nil })
	inOrder(t, string(page), "it is cut short", "last good result", "5.0 KB", "it is empty")
	if _, rest, _ := strings.Cut(string(page), "it is empty"); strings.Contains(rest, "figure") {
		t.Errorf("an asset with no result has figures: %s", rest)
	}
}
