// Package mesh welds, repairs, decimates and orders triangle meshes. It does no
// I/O. Every function uses all cores where that pays, and gives identical
// output for equal input at any thread count.
package mesh

import "strings"

// A Mesh is an indexed list of triangles, counter-clockwise seen from the front.
// Functions of this package require finite values and indices in range.
type Mesh struct {
	Positions []Vec3
	// Indices holds three vertices a triangle.
	Indices    []uint32
	Attributes []Attribute
}

// An Attribute holds Width numbers for each vertex.
type Attribute struct {
	// Name is a glTF attribute name, such as "NORMAL", "JOINTS_0" or "_HEAT".
	Name string
	// Target is 0 for the mesh's own values, and n for the offsets of its nth
	// morph target, which may also be named "POSITION".
	Target int
	Width  int
	// Values are decoded: colours are linear from 0 to 1, joints are whole numbers.
	Values []float32
}

// Names of the attributes that have a meaning to this package.
const (
	Position = "POSITION"
	Normal   = "NORMAL"
	Tangent  = "TANGENT"
	Color    = "COLOR_0"
	// Importance is one number a vertex, above 0, by which Decimate multiplies the
	// error there. It is no glTF attribute.
	Importance = "IMPORTANCE"
	// Tolerance is one number a vertex: how far one collapse may move the surface there, after the part's
	// transform. Decimate breaks it only when nothing else can go. At 0 the vertex is locked. It is no glTF attribute.
	Tolerance = "TOLERANCE"
)

// Triangles returns the number of faces.
func (m *Mesh) Triangles() int { return len(m.Indices) / 3 }

// Attribute returns the mesh's own attribute of that name, or nil.
func (m *Mesh) Attribute(name string) *Attribute { return m.find(name, 0) }

func (m *Mesh) find(name string, target int) *Attribute {
	for i := range m.Attributes {
		if a := &m.Attributes[i]; a.Name == name && a.Target == target {
			return a
		}
	}
	return nil
}

// At returns the values of vertex v, sharing their memory.
func (a *Attribute) At(v uint32) []float32 {
	at := int(v) * a.Width
	return a.Values[at : at+a.Width]
}

// Vec3 returns the first three values of vertex v.
func (a *Attribute) Vec3(v uint32) Vec3 {
	x := a.At(v)
	return Vec3{x[0], x[1], x[2]}
}

// moves reports whether the attribute decides where a vertex goes in a pose.
// Vertices that differ in one are different points, even at the same place.
func (a *Attribute) moves() bool {
	return a.Name == Position || strings.HasPrefix(a.Name, "JOINTS_") || strings.HasPrefix(a.Name, "WEIGHTS_")
}

// Join puts one or more meshes with the same attributes, in the same order, into a new one.
func Join(meshes ...*Mesh) *Mesh {
	out := meshes[0].blank(0)
	for _, m := range meshes {
		for _, v := range m.Indices {
			out.Indices = append(out.Indices, v+uint32(len(out.Positions)))
		}
		out.Positions = append(out.Positions, m.Positions...)
		for i, a := range m.Attributes {
			out.Attributes[i].Values = append(out.Attributes[i].Values, a.Values...)
		}
	}
	return out
}
