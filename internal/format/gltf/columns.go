package gltf

import (
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
)

// A column is one accessor's place in each element of a run, and where its values go.
type column[T float32 | uint32] struct {
	offset, width int
	out           []T
}

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// verbatim reports whether the run's numbers are already Ts, as they lie.
func verbatim[T float32 | uint32](from run) bool {
	_, floats := any(T(0)).(float32)
	return littleEndian && (floats && from.componentType == typeFloat32 || !floats && from.componentType == typeUint32)
}

func bytesOf[T float32 | uint32](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

// decode fills out from the run.
func decode[T float32 | uint32](from run, out []T) error {
	return decodeColumns(from, column[T]{0, from.width, out})
}

// decodeColumns works a block at a time on all cores, so that a buffer is never held
// in memory whole. What needs no conversion is read straight into its place.
func decodeColumns[T float32 | uint32](from run, columns ...column[T]) error {
	const blockBytes = 256 << 10
	var failure atomic.Pointer[error]
	block := int(blockBytes / from.stride)
	direct := verbatim[T](from) && len(columns) == 1 && from.stride == 4*int64(columns[0].width)
	parallel.With(parallel.Count(from.count, block), func() []byte {
		if direct {
			return nil
		}
		return make([]byte, min(blockBytes, from.data.Size()))
	}, func(raw []byte, i int) {
		lo, hi := i*block, min(from.count, (i+1)*block)
		start := int64(lo) * from.stride
		if c := columns[0]; direct {
			raw = bytesOf(c.out[lo*c.width : hi*c.width])
		}
		raw = raw[:min(int64(hi-lo)*from.stride, from.data.Size()-start)]
		if n, err := from.data.ReadAt(raw, start); n < len(raw) {
			failure.Store(new(errors.Join(io.ErrUnexpectedEOF, err)))
			return
		}
		for k := 0; k < len(columns) && !direct; k++ {
			if c := columns[k]; verbatim[T](from) {
				pickWords(raw[c.offset:], int(from.stride), 4*c.width, bytesOf(c.out[lo*c.width:hi*c.width]))
			} else {
				convert(from, raw[c.offset:], c.width, c.out[lo*c.width:hi*c.width])
			}
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// pickWords fills out with size bytes from every stride of raw.
func pickWords(raw []byte, stride, size int, out []byte) {
	at := 0
	// Wide moves are quicker. What one writes too much, the next replaces.
	for ; size <= 16 && len(out) >= 16 && len(raw)-at >= 16; at, out = at+stride, out[size:] {
		from := raw[at : at+16]
		le.PutUint64(out, le.Uint64(from))
		le.PutUint64(out[8:], le.Uint64(from[8:]))
	}
	for ; len(out) > 0; at, out = at+stride, out[size:] {
		copy(out[:size], raw[at:])
	}
}

func convert[T float32 | uint32](from run, raw []byte, width int, out []T) {
	for at := 0; len(out) > 0; at, out = at+int(from.stride), out[width:] {
		element := raw[at:]
		values := out[:width]
		for k := range values {
			switch from.componentType {
			case typeFloat32:
				values[k] = T(math.Float32frombits(le.Uint32(element[4*k:])))
			case typeUint32:
				values[k] = T(le.Uint32(element[4*k:]))
			case typeUint16:
				values[k] = T(le.Uint16(element[2*k:]))
			case typeInt16:
				values[k] = T(int16(le.Uint16(element[2*k:])))
			case typeUint8:
				values[k] = T(element[k])
			case typeInt8:
				values[k] = T(int8(element[k]))
			}
		}
	}
}

// readInterleaved decodes, in one pass, the float attributes that are interleaved with a primitive's
// positions, for values to hand out. Whatever is unusual or wrong it leaves for values to find.
func (r *reader) readInterleaved(def *primitiveDef, positions *accessorDef) error {
	var indices []whole
	var columns []column[float32]
	all := run{count: int(positions.Count), componentType: typeFloat32}
	if positions.BufferView == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(def.Attributes)) {
		a, err := r.accessor(def.Attributes[name])
		if err != nil || a.BufferView == nil || *a.BufferView != *positions.BufferView || a.Count != positions.Count ||
			a.ComponentType != typeFloat32 || a.Sparse != nil || !standard(name, a.Type, false) {
			continue
		}
		const longestElement = 256
		if offset := a.ByteOffset - positions.ByteOffset; offset >= 0 && offset < longestElement && offset%4 == 0 {
			indices = append(indices, def.Attributes[name])
			columns = append(columns, column[float32]{int(offset), typeWidths[a.Type], nil})
			all.width = max(all.width, int(offset)/4+typeWidths[a.Type])
		}
	}
	if _, view, err := r.view(*positions.BufferView); err != nil || len(columns) < 2 || int(view.ByteStride) < 4*all.width {
		return nil //nolint:nilerr // values reports it, with the accessor's number.
	}
	all, err := r.locate(*positions.BufferView, positions.ByteOffset, all)
	if err != nil {
		return nil //nolint:nilerr // The same.
	}
	for i := range columns {
		if err := errors.Join(r.ctx.Err(), r.charge(4*int64(all.count)*int64(columns[i].width))); err != nil {
			return err
		}
	}
	// Clearing fresh memory takes as long as filling it.
	parallel.Each(len(columns), func(i int) { columns[i].out = make([]float32, all.count*columns[i].width) })
	for i, c := range columns {
		r.interleaved[indices[i]] = c.out
	}
	return decodeColumns(all, columns...)
}
