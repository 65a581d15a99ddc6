package gltf

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
)

// A run is a sequence of equal elements in a buffer.
type run struct {
	data          *io.SectionReader
	count, width  int
	stride        int64
	componentType whole
}

// mostElements keeps products of counts far from overflowing.
const mostElements = math.MaxInt32

func (r *reader) accessor(index whole) (*accessorDef, error) {
	a, err := pick(r.doc.Accessors, index, "accessor")
	if err != nil {
		return nil, err
	}
	if typeWidths[a.Type] == 0 || componentBytes[a.ComponentType] == 0 || a.Count > mostElements {
		return nil, malformed("accessor %d cannot hold %d of %q with component type %d", index, a.Count, a.Type, a.ComponentType)
	}
	return a, nil
}

// locate checks that a run lies inside its buffer view. A shape with no stride takes the view's.
func (r *reader) locate(view, offset whole, shape run) (run, error) {
	data, def, err := r.view(view)
	if err != nil {
		return run{}, err
	}
	element := int64(shape.width) * componentBytes[shape.componentType]
	shape.stride = cmp.Or(shape.stride, int64(def.ByteStride), element)
	const longestStride = 1 << 12
	if shape.stride < element || shape.stride > longestStride {
		return run{}, malformed("buffer view %d has a stride of %d bytes for elements of %d", view, shape.stride, element)
	}
	length := max(0, int64(shape.count-1)*shape.stride+element)
	if end := int64(offset) + length; end > data.Size() {
		return run{}, malformed("it needs %d bytes of buffer view %d, which has %d", end, view, data.Size())
	}
	shape.data = io.NewSectionReader(data, int64(offset), length)
	return shape, nil
}

// values decodes an accessor, sparse substitutions included, without normalising.
func values[T float32 | uint32](r *reader, index whole) (out []T, err error) {
	a, err := r.accessor(index)
	if err != nil {
		return nil, err
	}
	if inflated, found := r.inflated[index].([]T); found {
		return inflated, nil
	}
	if ready, found := any(r.interleaved[index]).([]T); found && ready != nil {
		delete(r.interleaved, index)
		return ready, nil
	}
	defer func() { err = fault.Within(err, "accessor %d", index) }()
	dense := run{count: int(a.Count), width: typeWidths[a.Type], componentType: a.ComponentType}
	if a.BufferView != nil {
		dense, err = r.locate(*a.BufferView, a.ByteOffset, dense)
		if err != nil {
			return nil, err
		}
	}
	if err := errors.Join(r.ctx.Err(), r.charge(4*int64(dense.count)*int64(dense.width))); err != nil {
		return nil, err
	}
	out = make([]T, dense.count*dense.width)
	if dense.data != nil {
		err = decode(dense, out)
	}
	if err == nil && a.Sparse != nil {
		err = substitute(r, a, out)
	}
	return out, err
}

func substitute[T float32 | uint32](r *reader, a *accessorDef, out []T) error {
	s := a.Sparse
	width := typeWidths[a.Type]
	if s.Count > a.Count || componentBytes[s.Indices.ComponentType] == 0 {
		return malformed("it replaces %d of its %d elements, by indices of type %d", s.Count, a.Count, s.Indices.ComponentType)
	}
	packed := func(width int, componentType whole) run { // Whatever stride their views have.
		return run{count: int(s.Count), width: width, stride: int64(width) * componentBytes[componentType], componentType: componentType}
	}
	placeRun, err := r.locate(s.Indices.BufferView, s.Indices.ByteOffset, packed(1, s.Indices.ComponentType))
	if err != nil {
		return err
	}
	valueRun, err := r.locate(s.Values.BufferView, s.Values.ByteOffset, packed(width, a.ComponentType))
	if err != nil {
		return err
	}
	places := make([]uint32, s.Count)
	replacements := make([]T, int(s.Count)*width)
	if err := errors.Join(decode(placeRun, places), decode(valueRun, replacements)); err != nil {
		return err
	}
	for i, place := range places {
		if whole(place) >= a.Count {
			return malformed("it replaces element %d of %d", place, a.Count)
		}
		copy(out[int(place)*width:], replacements[i*width:][:width])
	}
	return nil
}

// fullScale is the integer that stands for 1 in a normalised accessor.
var fullScale = map[whole]float32{typeInt8: 127, typeUint8: 255, typeInt16: 32767, typeUint16: 65535}

// floats decodes an accessor to numbers. With fraction set, integers are
// normalised even if the file forgets to say so.
func (r *reader) floats(index whole, fraction bool) ([]float32, error) {
	out, err := values[float32](r, index)
	if err != nil {
		return nil, err
	}
	if a := &r.doc.Accessors[index]; (a.Normalized || fraction) && fullScale[a.ComponentType] != 0 {
		full := fullScale[a.ComponentType]
		for i, x := range out {
			out[i] = max(x/full, -1)
		}
	}
	return out, nil
}

// finiteFloats decodes the first count elements, at most, of an accessor of the
// given type in which nothing can be repaired. Its callers share the result.
func (r *reader) finiteFloats(index whole, kind string, count int) ([]float32, error) {
	a, err := r.accessor(index)
	if err != nil {
		return nil, err
	}
	if a.Type != kind {
		return nil, malformed("accessor %d holds %s where %s is needed", index, a.Type, kind)
	}
	out, found := r.finite[index]
	if !found {
		out, err = r.floats(index, false)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(out, func(x float32) bool { return !finite(x) }); at >= 0 {
			out = out[:at]
		}
		r.finite[index] = out
	}
	width := typeWidths[kind]
	wanted := width * min(count, int(a.Count))
	if len(out) < wanted {
		return nil, malformed("element %d of accessor %d is not a finite number", len(out)/width, index)
	}
	return out[:wanted:wanted], nil
}

func finite(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }
