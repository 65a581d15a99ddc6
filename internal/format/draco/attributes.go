package draco

import "math"

// The sequential attribute encoding methods.
const (
	encoderGeneric = iota
	encoderInteger
	encoderQuantisation
	encoderNormals
)

// The types of values. Those between are integers, signed and then not.
const typeInt8, typeUint32, typeFloat32 = 1, 6, 9

const (
	positionAttribute = 0
	// meshCornerAttribute is a decoder type. With the other, values are by vertex.
	meshCornerAttribute = 1
	// traversalPredictionDegree is a traversal method. The other is depth first.
	traversalPredictionDegree = 1
)

type attribute struct {
	id              uint32
	isPosition      bool
	dataType, width int
	encoderType     byte
	integers        []int32
	values          []float32
}

// An attributesDecoder holds attributes whose values come in one order, which is that of the points if it is nil.
type attributesDecoder struct {
	order      func() *order
	attributes []*attribute
}

func (d *decoder) readAttributes() {
	decoders := make([]attributesDecoder, d.byte())
	for i := 0; i < len(decoders) && d.table != nil; i++ {
		dataID := int8(d.byte())
		byCorner := d.byte() == meshCornerAttribute
		byDegree := d.byte() == traversalPredictionDegree
		t := d.table
		if byCorner {
			t = d.seamed[dataID]
		}
		d.reserve(len(t.vertex), 4)
		decoders[i].order = func() *order { return t.order(byDegree) }
	}
	for i := range decoders {
		for range d.varint() {
			a := &attribute{isPosition: d.byte() == positionAttribute, dataType: int(d.byte()), width: int(d.byte())}
			d.byte() // whether it is normalised, which glTF says itself
			a.id = uint32(d.varint())
			require(a.width > 0)
			decoders[i].attributes = append(decoders[i].attributes, a)
		}
		for _, a := range decoders[i].attributes {
			a.encoderType = d.byte()
		}
	}
	for _, g := range decoders {
		d.readValues(g)
	}
}

func (d *decoder) readValues(g attributesDecoder) {
	var o *order
	count := d.mesh.Points
	if g.order != nil {
		o = g.order()
		count = len(o.corners)
	}
	for _, a := range g.attributes {
		d.reserve(count+d.mesh.Points, 8*max(a.width, 3))
		if a.encoderType == encoderGeneric {
			d.readGeneric(a, count)
			continue
		}
		a.integers = d.readIntegers(a, o, count)
		if a.isPosition && a.width == 3 && d.positions == nil {
			d.positions = byPoint(d, o, a.integers, 3)
		}
	}
	for _, a := range g.attributes {
		switch a.encoderType {
		case encoderInteger:
			for _, n := range a.integers {
				value := float32(n)
				if a.dataType == typeUint32 {
					value = float32(uint32(n))
				}
				a.values = append(a.values, value)
			}
		case encoderQuantisation:
			d.dequantise(a)
		case encoderNormals:
			d.unfoldNormals(a)
		}
		d.mesh.Attributes[a.id] = Attribute{a.width, byPoint(d, o, a.values, a.width)}
	}
}

func byPoint[T any](d *decoder, o *order, values []T, width int) []T {
	if o == nil {
		return values[: d.mesh.Points*width : len(values)]
	}
	out := make([]T, d.mesh.Points*width)
	for c, point := range d.mesh.Indices {
		copy(out[int(point)*width:][:width], values[o.entry(corner(c))*width:])
	}
	return out
}

func (d *decoder) readGeneric(a *attribute, count int) {
	if a.dataType != typeFloat32 && (a.dataType < typeInt8 || a.dataType > typeUint32) {
		unsupported("values of type %d", a.dataType)
	}
	bytes := min(1<<((a.dataType-1)/2), 4)
	for range count * a.width {
		switch v := d.little(bytes); {
		case a.dataType == typeFloat32:
			a.values = append(a.values, math.Float32frombits(v))
		case a.dataType%2 == 1:
			a.values = append(a.values, float32(int32(v<<(32-8*bytes))>>(32-8*bytes)))
		default:
			a.values = append(a.values, float32(v))
		}
	}
}

func (d *decoder) dequantise(a *attribute) {
	lowest := make([]float32, a.width)
	for k := range lowest {
		lowest[k] = d.float()
	}
	step := d.float() / float32(uint32(1)<<d.byte()-1)
	a.values = make([]float32, len(a.integers))
	for i, n := range a.integers {
		a.values[i] = float32(float32(n)*step) + lowest[i%a.width]
	}
}

func (d *decoder) unfoldNormals(a *attribute) {
	require(a.width == 3)
	scale := 2 / float64(uint32(1)<<d.byte()-2)
	for i := 0; i < len(a.integers); i += 2 {
		y := float64(a.integers[i])*scale - 1
		z := float64(a.integers[i+1])*scale - 1
		x := 1 - math.Abs(y) - math.Abs(z)
		if x < 0 {
			y, z = y-math.Copysign(x, y), z-math.Copysign(x, z)
		}
		length := math.Sqrt(x*x + y*y + z*z)
		a.values = append(a.values, float32(x/length), float32(y/length), float32(z/length))
	}
}
