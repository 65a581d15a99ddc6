package meshopt

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

type job struct {
	name                    string
	Mode, Filter            string
	Count, ByteStride       int
	Bits, Level, Version    int
	Source, Stream, Decoded []byte
}

var (
	modes    = []string{"ATTRIBUTES", "TRIANGLES", "INDICES"}
	decoders = []func(out, stream []byte, stride int) error{DecodeAttributes, DecodeTriangles, DecodeSequence}
	filters  = []string{"", Octahedral, Quaternion, Exponential, Color}
)

// reference fills in each job's stream, and what meshoptimizer's own decoder makes of it.
func reference(t testing.TB, jobs []job) []job {
	input, _ := json.Marshal(jobs)
	cmd := exec.Command("node", "testdata/reference.js")
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &jobs)
	}
	if err != nil {
		t.Fatalf("%v; 'make tools' installs the npm packages", err)
	}
	return jobs
}

func compare(t *testing.T, jobs []job) {
	t.Logf("%d streams", len(jobs))
	for _, j := range reference(t, jobs) {
		name := fmt.Sprintf("%s (%s %s, stride %d, %d bits, version %d, level %d)",
			j.name, j.Mode, j.Filter, j.ByteStride, j.Bits, j.Version, j.Level)
		got := bytes.Repeat([]byte{0x55}, j.Count*j.ByteStride)
		if decoders[slices.Index(modes, j.Mode)](got, j.Stream, j.ByteStride) != nil || Unfilter(j.Filter, got, j.ByteStride) != nil {
			t.Errorf("%s was refused", name)
			continue
		}
		// The specification lets the filters that round differ by one unit.
		size, slack := 1, 0
		if slices.Contains([]string{Octahedral, Quaternion, Color}, j.Filter) {
			size = j.ByteStride / 4
			slack = 1
		}
		for at := 0; at < len(got); at += size {
			off := int(int8(got[at] - j.Decoded[at]))
			if size == 2 {
				off = int(int16(le.Uint16(got[at:]) - le.Uint16(j.Decoded[at:])))
			}
			if max(off, -off) > slack {
				t.Errorf("%s is off by %d at byte %d", name, off, at)
				break
			}
		}
	}
}

// everyStream returns jobs that encode a mesh in every way that there is.
func everyStream(g *mesh.Mesh) (jobs []job) {
	random := rand.New(rand.NewPCG(3, 3))
	vertices := func(j job, element func(p mesh.Vec3) any) {
		for _, p := range g.Positions {
			j.Source, _ = binary.Append(j.Source, le, element(p))
		}
		j.Mode = modes[0]
		j.Count = len(g.Positions)
		for setting := range 8 {
			j.Version, j.Level = setting/4, setting%4
			jobs = append(jobs, j)
		}
	}
	vertices(job{name: "floats", ByteStride: 12}, func(p mesh.Vec3) any { return p })
	vertices(job{name: "shorts", ByteStride: 8}, func(p mesh.Vec3) any {
		return []int16{int16(4000 * p.X), int16(4000 * p.Y), int16(40 * p.Z), 0}
	})
	vertices(job{name: "bit fields", ByteStride: 4}, func(mesh.Vec3) any { return random.Uint32N(128)<<13 | 5 })
	vertices(job{name: "noise", ByteStride: 256}, func(mesh.Vec3) any {
		var element [256]byte
		for k := range element {
			element[k] = byte(random.IntN(1 << (k % 9)))
		}
		return element
	})
	for _, size := range [][2]int{{4, 4}, {4, 8}, {8, 10}, {8, 16}} {
		j := job{ByteStride: size[0], Bits: size[1], Filter: Octahedral}
		vertices(j, func(p mesh.Vec3) any { p = p.Unit(); return []float32{p.X, p.Y, p.Z, -1} })
		j.Filter = Color
		vertices(j, func(p mesh.Vec3) any {
			p = p.Unit()
			return []float32{p.X * p.X, p.Y * p.Y, p.Z * p.Z, random.Float32()}
		})
		j.Filter, j.ByteStride = Quaternion, 8
		vertices(j, func(p mesh.Vec3) any {
			sin, cos := math.Sincos(7 * random.Float64())
			p = p.Unit().Scale(float32(sin))
			return []float32{p.X, p.Y, p.Z, float32(cos)}
		})
		j.Filter, j.ByteStride = Exponential, 12
		vertices(j, func(p mesh.Vec3) any { return p })
	}
	shuffled := slices.Clone(g.Indices)
	random.Shuffle(len(shuffled), func(a, b int) { shuffled[a], shuffled[b] = shuffled[b], shuffled[a] })
	ordered := mesh.Order(g).Indices
	for _, list := range [][]uint32{g.Indices, shuffled, slices.Concat(ordered, ordered)} {
		for _, stride := range []int{2, 4} {
			data := make([]byte, stride*len(list))
			for i, v := range list {
				put(data[i*stride:], stride, v)
			}
			for _, mode := range modes[1:] {
				jobs = append(jobs, job{Mode: mode, Count: len(list), ByteStride: stride, Source: data})
			}
		}
	}
	return jobs
}

func TestEveryStreamDecodesAsTheReferenceDoes(t *testing.T) {
	compare(t, slices.Concat(everyStream(shapes.CubeSphere(14)), everyStream(shapes.Icosphere(0))))
}

func TestTheCorpusDecodesAsTheReferenceDoes(t *testing.T) {
	corpus := os.Getenv("VOXKILN_CORPUS")
	if corpus == "" {
		t.Skip("VOXKILN_CORPUS is not set")
	}
	var jobs []job
	err := fs.WalkDir(os.DirFS(corpus), ".", func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) != ".glb" {
			return err
		}
		data, err := os.ReadFile(filepath.Join(corpus, name))
		if err != nil {
			return err
		}
		var doc struct {
			BufferViews []struct {
				Extensions map[string]struct {
					job
					ByteOffset, ByteLength int
				}
			}
		}
		end := 20 + le.Uint32(data[12:])
		err = json.Unmarshal(data[20:end], &doc)
		for i, view := range doc.BufferViews {
			for _, packed := range view.Extensions {
				packed.name = fmt.Sprint(name, " ", i)
				packed.Stream = data[end+8:][packed.ByteOffset:][:packed.ByteLength]
				jobs = append(jobs, packed.job)
			}
		}
		return err
	})
	if err != nil || len(jobs) == 0 {
		t.Fatalf("no stream was found: %v", err)
	}
	compare(t, jobs)
}

func FuzzDecode(f *testing.F) {
	for _, j := range reference(f, everyStream(shapes.Icosphere(1))) {
		if j.Mode != modes[0] || j.Level == 3 {
			f.Add(j.Stream, uint8(slices.Index(modes, j.Mode)), uint8(slices.Index(filters, j.Filter)), uint16(j.Count),
				uint16(j.ByteStride))
		}
	}
	f.Fuzz(func(t *testing.T, stream []byte, mode, filter uint8, count, stride uint16) {
		decode := decoders[int(mode)%len(decoders)]
		width := int(stride % 260)
		zeroed := make([]byte, int(count%1024)*width)
		if decode(zeroed, stream, width) != nil {
			return
		}
		used := bytes.Repeat([]byte{0xff}, len(zeroed))
		if decode(used, stream, width) != nil || !bytes.Equal(used, zeroed) {
			t.Fatal("some of the output was not written")
		}
		_ = Unfilter(filters[int(filter)%len(filters)], used, width) // It may refuse the stride.
	})
}
