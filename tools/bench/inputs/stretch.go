package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
)

// A layout says where a GLB keeps its positions.
type layout struct {
	Meshes []struct {
		Primitives []struct{ Attributes struct{ Position int } }
	}
	Accessors []struct {
		BufferView                       *int
		ByteOffset, ComponentType, Count int
		Min, Max                         []float32
	}
	BufferViews []struct{ ByteOffset, ByteStride int }
}

// stretch makes a model a little wider and taller for each n, so that no result can be reused
// for another. It changes the numbers where they lie: written anew, the file would be smaller.
func stretch(path string, n int) ([]byte, error) {
	const jsonAt, floats = 20, 5126
	if _, err := read(path); err != nil { // Its indices and offsets can be trusted from here on.
		return nil, err
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(file, []byte("glTF")) {
		return nil, errors.New("the model must be a GLB")
	}
	order := binary.LittleEndian
	end := jsonAt + order.Uint32(file[12:])
	text, chunks := file[jsonAt:end], file[end:]
	var l layout
	var document map[string]any
	if err := errors.Join(json.Unmarshal(text, &l), json.Unmarshal(text, &document)); err != nil {
		return nil, err
	}
	positions := map[int]bool{}
	for _, m := range l.Meshes {
		for _, p := range m.Primitives {
			positions[p.Attributes.Position] = true
		}
	}
	for i := range positions {
		a := l.Accessors[i]
		if a.BufferView == nil || a.ComponentType != floats || len(a.Min) != 3 || len(a.Max) != 3 {
			return nil, errors.New("the model's positions must be plain floats, with their bounds")
		}
		view := l.BufferViews[*a.BufferView]
		for axis, by := range []float32{1 + 0.005*float32(n%10), 1 + 0.005*float32(n/10)} {
			a.Min[axis], a.Max[axis] = a.Min[axis]*by, a.Max[axis]*by
			for v := range a.Count {
				at := chunks[8+view.ByteOffset+a.ByteOffset+v*max(view.ByteStride, 12)+4*axis:]
				order.PutUint32(at, math.Float32bits(by*math.Float32frombits(order.Uint32(at))))
			}
		}
		accessor := document["accessors"].([]any)[i].(map[string]any)
		accessor["min"], accessor["max"] = a.Min, a.Max
	}
	text, err = json.Marshal(document)
	if err != nil {
		return nil, err
	}
	text = append(text, "   "[:-len(text)&3]...)
	file = slices.Concat(file[:jsonAt], text, chunks)
	order.PutUint32(file[8:], uint32(len(file)))
	order.PutUint32(file[12:], uint32(len(text)))
	return file, nil
}
