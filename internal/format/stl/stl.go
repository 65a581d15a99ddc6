// Package stl reads STL files, as text or binary.
package stl

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"math"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

const headerBytes, facetBytes = 84, 50

var le = binary.LittleEndian

func binaryBytes(head []byte) int64 { return headerBytes + facetBytes*int64(le.Uint32(head[80:])) }

// isText is false for a binary file whose header starts with "solid", as many do.
func isText(head []byte) bool {
	text, _ := io.ReadAll(format.Text(bytes.NewReader(head)))
	text = bytes.ToLower(bytes.TrimSpace(text))
	return bytes.HasPrefix(text, []byte("solid")) && (bytes.Contains(text, []byte("facet")) || !bytes.ContainsRune(text, 0))
}

// Sniff reports whether a file of that size, which starts with head, is an STL.
func Sniff(head []byte, size int64) bool {
	const padding = 1024
	return isText(head) || len(head) >= headerBytes && size > headerBytes && size >= binaryBytes(head) && size < binaryBytes(head)+min(padding, size/2)
}

// Read leaves out the file's normals, which are often wrong and which the faces give anyway.
func Read(ctx context.Context, in format.Input, _ *fault.Findings) (*scene.Scene, scene.Cost, error) {
	head, err := format.ReadAll(io.NewSectionReader(in.Data, 0, min(in.Size, 1024)))
	if err != nil {
		return nil, scene.Cost{}, err
	}
	g, file := &mesh.Mesh{}, io.NewSectionReader(in.Data, 0, in.Size)
	if isText(head) && (len(head) < headerBytes || binaryBytes(head) != in.Size) {
		err = readText(ctx, &in, file, g)
	} else {
		err = readBinary(&in, head, g)
	}
	if err != nil {
		return nil, scene.Cost{}, err
	}
	for v := range g.Positions {
		g.Indices = append(g.Indices, uint32(v))
	}
	s := format.Single("", g, format.Matte())
	return s, format.CostOf(s, in.Size), nil
}

func readBinary(in *format.Input, head []byte, g *mesh.Mesh) error {
	if len(head) < headerBytes || binaryBytes(head) > in.Size {
		return format.Malformed("the file is cut short: its %d bytes do not hold the triangles that it announces", in.Size)
	}
	count := int64(le.Uint32(head[80:]))
	if err := in.CheckTriangles(count); err != nil {
		return err
	}
	g.Positions = make([]mesh.Vec3, 0, 3*count)
	var facet [facetBytes]byte
	float := func(at int) float32 { return math.Float32frombits(le.Uint32(facet[at:])) }
	for body := bufio.NewReaderSize(io.NewSectionReader(in.Data, headerBytes, in.Size), 1<<16); count > 0; count-- {
		if _, err := io.ReadFull(body, facet[:]); err != nil {
			return err
		}
		for at := 12; at < 48; at += 12 {
			g.Positions = append(g.Positions, mesh.Vec3{X: float(at), Y: float(at + 4), Z: float(at + 8)})
		}
	}
	return nil
}

func readText(ctx context.Context, in *format.Input, file io.Reader, g *mesh.Mesh) error {
	var loop []mesh.Vec3
	var numbers []float64
	ended := false
	err := format.EachLine(ctx, file, func(line string) (err error) {
		for words := strings.Fields(line); len(words) > 0; words = words[1:] {
			switch strings.ToLower(words[0]) {
			case "solid", "endsolid": // The rest of the line is a name.
				ended = len(words[0]) > len("solid")
				return nil
			case "vertex":
				if numbers, err = format.Numbers(numbers, words[1:min(len(words), 4)], 3); err != nil {
					return err
				}
				loop, ended = append(loop, mesh.Vec3{X: float32(numbers[0]), Y: float32(numbers[1]), Z: float32(numbers[2])}), false
			case "endloop":
				format.Triangulate(loop, func(a, b, c int) { g.Positions = append(g.Positions, loop[a], loop[b], loop[c]) })
				loop = loop[:0]
			}
		}
		return in.CheckTriangles(int64(len(g.Positions)/3 + len(loop)))
	})
	if err == nil && !ended {
		return format.Malformed(`the file is cut short: it has no "endsolid"`)
	}
	return err
}
