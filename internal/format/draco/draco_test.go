package draco_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/voxkiln/voxkiln/internal/format/draco"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/internal/testkit/testheap"
	"github.com/voxkiln/voxkiln/mesh"
)

type job struct {
	name       string
	Mesh       *mesh.Mesh `json:"mesh"`
	Speed      int        `json:"speed"`
	Sequential bool       `json:"sequential"`
	Data       []byte     `json:"data"`
	Decoded    draco.Mesh `json:"decoded"`
}

// reference fills in each job's stream, and what Draco's own decoder makes of it.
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

var errLimit = errors.New("too much memory")

func decode(data []byte, limit int64) (*draco.Mesh, error) {
	return draco.Decode(data, func(bytes int64) error {
		limit -= bytes
		if limit < 0 {
			return errLimit
		}
		return nil
	})
}

func compare(t *testing.T, jobs []job) {
	for _, j := range reference(t, jobs) {
		got, err := decode(j.Data, 1<<30)
		want := j.Decoded
		if err != nil || got.Points != want.Points || len(got.Indices) != len(want.Indices) || len(got.Attributes) != len(want.Attributes) {
			t.Errorf("%s does not have the reference's counts: %v", j.name, err)
			continue
		}
		for id, a := range want.Attributes {
			for i := range len(want.Indices) * a.Width {
				x := got.Attributes[id].Values[int(got.Indices[i/a.Width])*a.Width+i%a.Width]
				y := a.Values[int(want.Indices[i/a.Width])*a.Width+i%a.Width]
				if !(math.Abs(float64(x-y)) <= 1e-6*max(1, math.Abs(float64(y)))) {
					t.Errorf("%s: attribute %d is %v at corner %d, want %v", j.name, id, x, i/a.Width, y)
					break
				}
			}
		}
	}
}

// dressed gives a mesh Draco's names for its attributes, and one of each kind.
func dressed(m *mesh.Mesh) *mesh.Mesh {
	out := shapes.With(shapes.Bare(m), "POSITION", func(p mesh.Vec3) []float32 { return []float32{p.X, p.Y, p.Z} })
	if len(m.Attributes) == 0 {
		return out
	}
	for _, a := range m.Attributes {
		if a.Name != mesh.Normal {
			a.Name = "TEX_COORD"
		}
		out.Attributes = append(out.Attributes, a)
	}
	out = shapes.With(out, "COLOR", func(p mesh.Vec3) []float32 { return []float32{p.X * p.X, 0.5, p.Y * p.Y} })
	return shapes.With(out, "GENERIC", func(p mesh.Vec3) []float32 { return []float32{float32(int(300 * p.X * p.X)), 0, 7, 1} })
}

func TestEveryLevelDecodesAsTheReferenceDoes(t *testing.T) {
	torus := shapes.Sheet(30, func(u, v float64) mesh.Vec3 {
		u, v = 2*math.Pi*math.Mod(u, 1), 2*math.Pi*math.Mod(v, 1)
		return shapes.V((2+math.Cos(v))*math.Cos(u), math.Sin(v), (2+math.Cos(v))*math.Sin(u))
	})
	var jobs []job
	for name, m := range map[string]*mesh.Mesh{
		"islands":               shapes.CubeSphere(10),
		"hard edges":            shapes.Flat(shapes.Bumpy(2, 0.1)),
		"a handle":              torus,
		"four faces to an edge": shapes.Lattice(3),
		"holes and pieces": shapes.Where(shapes.CubeSphere(14), func(face int, p mesh.Vec3) bool {
			return face%11 != 0 && (p.Y > 0.1 || p.Y < -0.1)
		}),
	} {
		for speed := range 11 {
			jobs = append(jobs, job{name: fmt.Sprint(name, " at speed ", speed), Mesh: dressed(m), Speed: speed},
				job{name: fmt.Sprint(name, " in sequence at speed ", speed), Mesh: dressed(m), Speed: speed, Sequential: true})
		}
	}
	compare(t, jobs)
}

func TestTheCorpusDecodesAsTheReferenceDoes(t *testing.T) {
	corpus := os.Getenv("VOXKILN_CORPUS")
	if corpus == "" {
		t.Skip("VOXKILN_CORPUS is not set")
	}
	var jobs []job
	err := fs.WalkDir(os.DirFS(corpus), ".", func(name string, _ fs.DirEntry, err error) error {
		if ext := filepath.Ext(name); ext != ".glb" && ext != ".bin" {
			return err
		}
		data, err := os.ReadFile(filepath.Join(corpus, name))
		// A stream ends by itself, so what follows it does no harm.
		const magic = "DRACO\x02\x02"
		for i, rest := range bytes.Split(data, []byte(magic))[1:] {
			jobs = append(jobs, job{name: fmt.Sprint(name, " ", i), Data: append([]byte(magic), rest...)})
		}
		return err
	})
	t.Logf("%d streams", len(jobs))
	if err != nil || len(jobs) == 0 {
		t.Fatalf("no stream was found: %v", err)
	}
	compare(t, jobs)
}

func FuzzDecode(f *testing.F) {
	small := dressed(shapes.CubeSphere(2))
	for _, j := range reference(f, []job{{Mesh: small}, {Mesh: small, Speed: 7}, {Mesh: small, Speed: 5, Sequential: true}}) {
		f.Add(j.Data)
		f.Add(j.Data[:len(j.Data)/2])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var m *draco.Mesh
		var err error
		testheap.Within(t, 64<<20, func() { m, err = decode(data, 4<<20) })
		if err != nil {
			return
		}
		for _, a := range m.Attributes {
			if len(a.Values) != a.Width*m.Points {
				t.Fatalf("%d values for %d points", len(a.Values), m.Points)
			}
		}
	})
}
