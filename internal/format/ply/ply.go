// Package ply reads PLY meshes, as text or in either byte order.
package ply

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// Sniff reports whether a file that starts with head is a PLY.
func Sniff(head []byte) bool {
	words := bytes.Fields(bytes.TrimPrefix(head[:min(len(head), 16)], []byte("\xef\xbb\xbf")))
	return len(words) > 0 && string(words[0]) == "ply"
}

const uvName = "TEXCOORD_0"

type reader struct {
	*format.Assets
	// vertices are as the file has them, with no faces. The faces' corners index them.
	vertices *mesh.Mesh
	corners  []uint32
	// These hold values for each corner, where faces carry them.
	colours, uvs []float32
	// polygons are kept until the vertices are known, which may come later in the file.
	polygons []polygon
}

type polygon struct{ first, corners int }

// Read returns the file's one mesh.
func Read(ctx context.Context, in format.Input, findings *fault.Findings) (*scene.Scene, scene.Cost, error) {
	r := &reader{Assets: format.NewAssets(in, findings), vertices: &mesh.Mesh{}}
	defer r.Close()
	body := bufio.NewReaderSize(io.NewSectionReader(in.Data, 0, in.Size), 1<<16)
	h, err := readHeader(body)
	if err != nil {
		return nil, scene.Cost{}, err
	}
	number := h.numbers(body)
	for _, e := range h.elements {
		if err := r.readElement(ctx, e, number); err != nil {
			return nil, scene.Cost{}, err
		}
	}
	g, err := r.assemble()
	if err != nil {
		return nil, scene.Cost{}, err
	}
	m := format.Matte()
	if h.texture != "" && g.Attribute(uvName) != nil {
		use := scene.TextureUse{Slot: scene.SlotBaseColor}
		data, err := r.Open(h.texture)
		if err == nil {
			use.Image, err = r.Image(data)
		}
		if err != nil {
			return nil, scene.Cost{}, fault.Within(err, "the texture")
		}
		m.Textures = append(m.Textures, use)
	}
	s := format.Single("", g, m)
	return s, format.CostOf(s, r.Bytes), nil
}

// places returns those of the first set of names that the element has all of, or nil.
func (e *element) places(sets ...[]string) []int {
	for _, names := range sets {
		var at []int
		for _, name := range names {
			at = append(at, slices.IndexFunc(e.properties, func(p property) bool { return p.name == name }))
		}
		if !slices.Contains(at, -1) {
			return at
		}
	}
	return nil
}

// colourReader returns what appends an item's linear colour, or nil. Alpha is left out, since scanners fill it with anything.
func (e *element) colourReader() func(to []float32, item [][]float64) []float32 {
	at := e.places([]string{"red", "green", "blue"}, []string{"diffuse_red", "diffuse_green", "diffuse_blue"}, []string{"r", "g", "b"})
	if at == nil {
		return nil
	}
	return func(to []float32, item [][]float64) []float32 {
		for _, k := range at {
			level, kind := first(item[k]), e.properties[k].item
			if kind.bytes == 2 {
				level /= 65535
			} else if !kind.float || level > 1.001 {
				level /= 255
			}
			to = append(to, format.Linear(level))
		}
		return to
	}
}

func first(list []float64) float64 {
	if len(list) == 0 {
		return 0
	}
	return list[0]
}

func (r *reader) readElement(ctx context.Context, e *element, number func(kind) (float64, error)) error {
	take := func([][]float64) error { return nil }
	switch e.name {
	case "vertex":
		take = r.vertexTaker(e)
	case "face", "tristrips":
		if err := r.CheckTriangles(e.count); err != nil {
			return err
		}
		take = r.faceTaker(e)
	}
	item := make([][]float64, len(e.properties))
	for i := int64(0); i < e.count && len(item) > 0; i++ {
		var err error
		for k := 0; k < len(item) && err == nil; k++ {
			p, length := e.properties[k], 1.0
			if item[k] = item[k][:0]; p.length.bytes > 0 {
				length, err = number(p.length)
			}
			for ; length >= 1 && err == nil; length-- {
				var x float64
				x, err = number(p.item)
				item[k] = append(item[k], x)
			}
		}
		if err == nil {
			err = take(item)
		}
		if err == nil && i%(1<<14) == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return fault.Within(err, "%.20s %d of %d", e.name, i+1, e.count)
		}
	}
	return nil
}

func (r *reader) vertexTaker(e *element) func([][]float64) error {
	position, normal, colour := e.places([]string{"x", "y", "z"}), e.places([]string{"nx", "ny", "nz"}), e.colourReader()
	uv := e.places([]string{"s", "t"}, []string{"u", "v"}, []string{"texture_u", "texture_v"})
	g := &mesh.Mesh{Attributes: []mesh.Attribute{{Name: mesh.Normal, Width: 3}, {Name: mesh.Color, Width: 3}, {Name: uvName, Width: 2}}}
	r.vertices = g
	normals, colours, uvs := &g.Attributes[0].Values, &g.Attributes[1].Values, &g.Attributes[2].Values
	return func(item [][]float64) error {
		if position == nil {
			return format.Malformed("it has no x, y and z")
		}
		at := func(k int) float32 { return float32(first(item[k])) }
		g.Positions = append(g.Positions, mesh.Vec3{X: at(position[0]), Y: at(position[1]), Z: at(position[2])})
		if normal != nil {
			*normals = append(*normals, at(normal[0]), at(normal[1]), at(normal[2]))
		}
		if colour != nil {
			*colours = colour(*colours, item)
		}
		if uv != nil {
			*uvs = append(*uvs, at(uv[0]), 1-at(uv[1]))
		}
		return r.CheckTriangles(int64(len(g.Positions) / 3))
	}
}

func (r *reader) faceTaker(e *element) func([][]float64) error {
	indices, uv, colour := e.places([]string{"vertex_indices"}, []string{"vertex_index"}), e.places([]string{"texcoord"}), e.colourReader()
	return func(item [][]float64) error {
		if indices == nil {
			return format.Malformed("it has no vertex_indices")
		}
		list := item[indices[0]]
		add := func(places ...int) {
			r.polygons = append(r.polygons, polygon{len(r.corners), len(places)})
			for _, k := range places {
				if r.corners = append(r.corners, uint32(int64(list[k]))); colour != nil {
					r.colours = colour(r.colours, item)
				}
				if uv != nil && len(item[uv[0]]) == 2*len(list) {
					r.uvs = append(r.uvs, float32(item[uv[0]][2*k]), 1-float32(item[uv[0]][2*k+1]))
				} else if uv != nil {
					r.uvs = append(r.uvs, 0, 0)
				}
			}
		}
		places := make([]int, 0, 4)
		for k, v := range list {
			switch places = append(places, k); {
			case e.name == "face":
			case v < 0: // A strip starts again.
				places = places[:0]
			case len(places) >= 3 && len(places)%2 == 1:
				add(k-2, k-1, k)
			case len(places) >= 3:
				add(k-2, k, k-1)
			}
		}
		if e.name == "face" {
			add(places...)
		}
		return r.CheckTriangles(int64(max(len(r.polygons), len(r.corners)/3)))
	}
}

func (r *reader) assemble() (*mesh.Mesh, error) {
	g := r.vertices
	// Normals that are all zero were declared and never worked out.
	g.Attributes = slices.DeleteFunc(g.Attributes, func(a mesh.Attribute) bool {
		return len(a.Values) == 0 || a.Name == mesh.Normal && !slices.ContainsFunc(a.Values, func(x float32) bool { return x != 0 })
	})
	if at := slices.IndexFunc(r.corners, func(v uint32) bool { return int(v) >= len(g.Positions) }); at >= 0 {
		return nil, format.Malformed("a face names vertex %d, but there are %d", int32(r.corners[at]), len(g.Positions))
	}
	vertexOf := r.corners
	for _, a := range []mesh.Attribute{{Name: mesh.Color, Width: 3, Values: r.colours}, {Name: uvName, Width: 2, Values: r.uvs}} {
		if len(a.Values) != a.Width*len(r.corners) || len(a.Values) == 0 || a.Name == mesh.Color && g.Attribute(mesh.Color) != nil {
			continue
		}
		if g == r.vertices { // Each corner now needs a vertex of its own.
			g, vertexOf = g.Pick(r.corners), make([]uint32, len(r.corners))
			for i := range vertexOf {
				vertexOf[i] = uint32(i)
			}
		}
		g.Attributes = append(slices.DeleteFunc(g.Attributes, func(own mesh.Attribute) bool { return own.Name == a.Name }), a)
	}
	var outline []mesh.Vec3
	for _, p := range r.polygons {
		own := vertexOf[p.first:][:p.corners]
		outline = outline[:0]
		for _, v := range own {
			outline = append(outline, g.Positions[v])
		}
		format.Triangulate(outline, func(a, b, c int) { g.Indices = append(g.Indices, own[a], own[b], own[c]) })
	}
	return g, r.CheckTriangles(int64(g.Triangles()))
}
