// Package formattest holds what the tests of the readers share.
package formattest

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/png"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A Reader is a format's Read.
type Reader func(context.Context, format.Input, *fault.Findings) (*scene.Scene, scene.Cost, error)

// Files are side files by name.
type Files map[string]string

// Input returns a model with its side files, under the default limits.
func Input(model string, files Files) format.Input {
	folder := fstest.MapFS{}
	for name, text := range files {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return format.Input{Data: bytes.NewReader([]byte(model)), Size: int64(len(model)), Files: folder, Limits: recipe.DefaultLimits()}
}

// A Model is what was read.
type Model struct {
	Nodes      []*scene.Node
	Primitives []*scene.Primitive
	Findings   fault.Findings
}

// Found reports whether a finding has that code and mentions that text.
func (m *Model) Found(code, text string) bool {
	return slices.ContainsFunc(m.Findings, func(f *voxkilnv1.Finding) bool { return f.Code == code && strings.Contains(f.Message, text) })
}

// Try reads a model, and fails the test if later stages could not rely on its arrays.
func (read Reader) Try(t *testing.T, in format.Input) (*Model, error) {
	t.Helper()
	m := &Model{}
	s, _, err := read(t.Context(), in, &m.Findings)
	if err != nil {
		return nil, err
	}
	m.Nodes = s.Nodes()
	for _, own := range s.Meshes() {
		m.Primitives = append(m.Primitives, own.Primitives...)
	}
	for _, p := range m.Primitives {
		g := p.Geometry
		if len(g.Indices)%3 != 0 || len(g.Indices) > 0 && int(slices.Max(g.Indices)) >= len(g.Positions) {
			t.Fatalf("%d vertices have the indices %v", len(g.Positions), g.Indices)
		}
		for _, a := range g.Attributes {
			if len(a.Values) != a.Width*len(g.Positions) {
				t.Fatalf("%d vertices have %d values of %s", len(g.Positions), len(a.Values), a.Name)
			}
		}
	}
	return m, nil
}

// Must reads a model that is sound.
func (read Reader) Must(t *testing.T, model string, files Files) *Model {
	t.Helper()
	m, err := read.Try(t, Input(model, files))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Refuses checks that a model is refused for a reason, in words that include says.
func (read Reader) Refuses(t *testing.T, model string, files Files, reason, says string) {
	t.Helper()
	_, err := read.Try(t, Input(model, files))
	Refused(t, err, reason, says)
}

// Refused checks that err is a failure with a remedy, for that reason, in words that include says.
func Refused(t *testing.T, err error, reason, says string) {
	t.Helper()
	f, _ := errors.AsType[*voxkilnv1.Failure](err)
	if f.GetReason() != reason || f.GetRemedy() == "" || !strings.Contains(f.GetMessage()+"; "+f.GetRemedy(), says) {
		t.Errorf("got %v, want %s with %q", err, reason, says)
	}
}

// Allocated returns the bytes that the process allocates during a call.
func Allocated(call func()) uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	before := sample[0].Value.Uint64()
	call()
	metrics.Read(sample)
	return sample[0].Value.Uint64() - before
}

// FuzzLimits are low enough that a file within them needs little memory.
func FuzzLimits() recipe.Limits {
	l := recipe.DefaultLimits()
	l.Triangles = 50_000
	l.Instances = 1000
	l.Voxels = 100_000
	l.Pixels = 1 << 18
	l.DecodedBytes = 2 << 20
	return l
}

// Survives fails a test unless reading size bytes under FuzzLimits takes little
// memory, and ends in a result or in a refusal that is not INTERNAL.
func Survives(t *testing.T, size int, read func() error) {
	t.Helper()
	var err error
	if spent := Allocated(func() { err = read() }); spent > 64<<20+1000*uint64(size) {
		t.Fatalf("%d bytes took %d of memory", size, spent)
	}
	if f, _ := errors.AsType[*voxkilnv1.Failure](err); err != nil && (f.GetRemedy() == "" || f.GetReason() == voxkilnv1.ReasonInternal) {
		t.Fatal(err)
	}
}

// Survives checks a reader on a fuzzer's input.
func (read Reader) Survives(t *testing.T, model string, files Files) {
	t.Helper()
	in := Input(model, files)
	size := len(model)
	for _, text := range files {
		size += len(text)
	}
	in.Limits = FuzzLimits()
	Survives(t, size, func() error {
		_, err := read.Try(t, in)
		return err
	})
}

// Row returns an image of one row.
func Row(colours ...color.NRGBA) *image.NRGBA {
	pixels := image.NewNRGBA(image.Rect(0, 0, len(colours), 1))
	for x, c := range colours {
		pixels.SetNRGBA(x, 0, c)
	}
	return pixels
}

// PNG returns the file of an image of one row.
func PNG(colours ...color.NRGBA) string {
	var file strings.Builder
	_ = png.Encode(&file, Row(colours...)) // It fails only with no colours.
	return file.String()
}

// Colours returns the pixels of a PNG, row by row.
func Colours(t *testing.T, img *scene.Image) (colours []color.NRGBA) {
	t.Helper()
	pixels, err := png.Decode(bytes.NewReader(img.Data))
	if err != nil {
		t.Fatal(err)
	}
	for i := range img.Width * img.Height {
		colours = append(colours, color.NRGBAModel.Convert(pixels.At(i%img.Width, i/img.Width)).(color.NRGBA))
	}
	return colours
}

// UTF16 returns text as Windows saves "Unicode".
func UTF16(text string) string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text) // It can encode anything.
	return wide
}
