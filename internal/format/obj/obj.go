// Package obj reads Wavefront OBJ files, with their MTL materials.
package obj

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

var statement = regexp.MustCompile(`(^|[\r\n])[ \t]*(v[ \t]+[-+.\d]\S*[ \t]+\S+[ \t]+\S|mtllib[ \t])`)

// Sniff reports whether a file that starts with head is an OBJ.
func Sniff(head []byte) bool {
	text, _ := io.ReadAll(format.Text(bytes.NewReader(head)))
	return statement.Match(text)
}

// A corner is indices from 1, or 0 for what it lacks.
type corner struct{ position, uv, normal int32 }

type group struct{ object, material string }

type reader struct {
	*format.Assets
	ctx      context.Context
	findings *fault.Findings

	positions, colours, normals, uvs []mesh.Vec3
	current                          group
	// hasObjects is set once "o" has been seen, after which "g" only marks a selection.
	hasObjects bool
	order      []group
	faces      map[group][]corner
	triangles  int64
	materials  map[string]*scene.Material
	images     map[string]*scene.Image

	numbers []float64
	polygon []corner
	outline []mesh.Vec3
}

// Read returns a node for each object, or for each group if there are none.
func Read(ctx context.Context, in format.Input, findings *fault.Findings) (*scene.Scene, scene.Cost, error) {
	r := &reader{
		Assets: format.NewAssets(in, findings), ctx: ctx, findings: findings,
		faces: map[group][]corner{}, materials: map[string]*scene.Material{}, images: map[string]*scene.Image{},
	}
	defer r.Close()
	if err := format.EachLine(ctx, io.NewSectionReader(in.Data, 0, in.Size), r.line); err != nil {
		return nil, scene.Cost{}, err
	}
	s, meshes := &scene.Scene{}, map[string]*scene.Mesh{}
	wide := slices.ContainsFunc(r.colours, func(c mesh.Vec3) bool { return max(c.X, c.Y, c.Z) > 1.5 })
	for _, g := range r.order {
		if meshes[g.object] == nil {
			meshes[g.object] = &scene.Mesh{Label: scene.Label{Name: g.object}}
			s.Roots = append(s.Roots, &scene.Node{Label: meshes[g.object].Label, Mesh: meshes[g.object]})
		}
		m := meshes[g.object]
		m.Primitives = append(m.Primitives, &scene.Primitive{Geometry: r.geometry(r.faces[g], wide), Material: r.material(g.material)})
	}
	return s, format.CostOf(s, r.Bytes), nil
}

// split returns a line's keyword, and the rest with its spaces, as a name needs.
func split(line string) (keyword, rest string) {
	if at := strings.IndexAny(line, " \t"); at >= 0 {
		return strings.ToLower(line[:at]), strings.TrimSpace(line[at:])
	}
	return strings.ToLower(line), ""
}

func fields(rest string) []string {
	rest, _, _ = strings.Cut(rest, "#")
	return strings.Fields(rest)
}

func (r *reader) vector(rest string, least int) (v mesh.Vec3, err error) {
	if r.numbers, err = format.Numbers(r.numbers, fields(rest), least); err != nil {
		return v, err
	}
	var first [3]float64
	copy(first[:], r.numbers)
	return mesh.Vec3{X: float32(first[0]), Y: float32(first[1]), Z: float32(first[2])}, r.CheckTriangles(int64(max(len(r.positions), len(r.normals), len(r.uvs)) / 3))
}

func (r *reader) line(line string) (err error) {
	var v mesh.Vec3
	switch keyword, rest := split(line); keyword {
	case "v":
		if v, err = r.vector(rest, 3); len(r.numbers) >= 6 {
			for len(r.colours) < len(r.positions) {
				r.colours = append(r.colours, mesh.Vec3{X: -1})
			}
			r.colours = append(r.colours, mesh.Vec3{X: float32(r.numbers[3]), Y: float32(r.numbers[4]), Z: float32(r.numbers[5])})
		}
		r.positions = append(r.positions, v)
	case "vn":
		v, err = r.vector(rest, 3)
		r.normals = append(r.normals, v.Unit())
	case "vt":
		v, err = r.vector(rest, 1)
		r.uvs = append(r.uvs, v)
	case "f":
		return r.face(fields(rest))
	case "o", "g":
		if r.hasObjects = r.hasObjects || keyword == "o"; keyword == "o" || !r.hasObjects {
			r.current.object = rest
		}
	case "usemtl":
		r.current.material = rest
	case "mtllib":
		return r.libraries(rest)
	case "l", "p", "curv", "surf":
		r.findings.Warn("UNUSED_DATA", "the file's lines, points and curves were left out")
	}
	return err
}

func (r *reader) face(words []string) error {
	r.polygon, r.outline = r.polygon[:0], r.outline[:0]
	for _, word := range words {
		var at [3]int32
		rest := word
		for k, count := range [3]int{len(r.positions), len(r.uvs), len(r.normals)} {
			var text string
			if text, rest, _ = strings.Cut(rest, "/"); k > 0 && (text == "" || text == "0" || count == 0) {
				continue
			}
			n, err := strconv.Atoi(text)
			if n < 0 {
				n += count + 1
			}
			if err != nil || n < 1 || n > count {
				return format.Malformed("the corner %.40q names a %s that is not among the %d so far", word, [3]string{"vertex", "UV", "normal"}[k], count)
			}
			at[k] = int32(n)
		}
		r.polygon, r.outline = append(r.polygon, corner{at[0], at[1], at[2]}), append(r.outline, r.positions[at[0]-1])
	}
	if len(r.polygon) < 3 {
		return nil
	}
	list, seen := r.faces[r.current]
	if !seen {
		if r.order = append(r.order, r.current); int64(len(r.order)) > r.Limits.Instances {
			return fault.Limit("the number of groups", int64(len(r.order)), r.Limits.Instances, "join some, or raise --limit-instances")
		}
	}
	format.Triangulate(r.outline, func(a, b, c int) { list = append(list, r.polygon[a], r.polygon[b], r.polygon[c]) })
	r.faces[r.current], r.triangles = list, r.triangles+int64(len(r.polygon)-2)
	return r.CheckTriangles(r.triangles)
}

// geometry gives each corner a vertex. With wide set, colours run to 255.
func (r *reader) geometry(corners []corner, wide bool) *mesh.Mesh {
	g := &mesh.Mesh{}
	for i, c := range corners {
		g.Indices, g.Positions = append(g.Indices, uint32(i)), append(g.Positions, r.positions[c.position-1])
	}
	add := func(name string, width int, has func(corner) bool, value func(i int, c corner) mesh.Vec3) {
		if !slices.ContainsFunc(corners, has) {
			return
		}
		a := mesh.Attribute{Name: name, Width: width, Values: make([]float32, 0, width*len(corners))}
		for i, c := range corners {
			v := value(i, c)
			a.Values = append(a.Values, []float32{v.X, v.Y, v.Z}[:width]...)
		}
		g.Attributes = append(g.Attributes, a)
	}
	coloured := func(c corner) bool { return int(c.position) <= len(r.colours) && r.colours[c.position-1].X >= 0 }
	add(mesh.Color, 3, coloured, func(_ int, c corner) mesh.Vec3 {
		if !coloured(c) {
			return mesh.Vec3{X: 1, Y: 1, Z: 1}
		}
		v := r.colours[c.position-1]
		if wide {
			v = v.Scale(1.0 / 255)
		}
		return mesh.Vec3{X: format.Linear(float64(v.X)), Y: format.Linear(float64(v.Y)), Z: format.Linear(float64(v.Z))}
	})
	add(mesh.Normal, 3, func(c corner) bool { return c.normal > 0 }, func(i int, c corner) mesh.Vec3 {
		if c.normal > 0 {
			return r.normals[c.normal-1]
		}
		f := g.Positions[i-i%3:]
		return f[1].Sub(f[0]).Cross(f[2].Sub(f[0])).Unit()
	})
	add("TEXCOORD_0", 2, func(c corner) bool { return c.uv > 0 }, func(_ int, c corner) mesh.Vec3 {
		if c.uv == 0 {
			return mesh.Vec3{}
		}
		return mesh.Vec3{X: r.uvs[c.uv-1].X, Y: 1 - r.uvs[c.uv-1].Y}
	})
	return g
}
