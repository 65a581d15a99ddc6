package draco

import "math"

// The prediction methods: ways to predict a value from earlier ones.
const (
	predictionNone               = -2
	predictionDifference         = 0
	predictionParallelogram      = 1
	predictionMultiParallelogram = 4
	predictionTexCoords          = 5
	predictionGeometricNormal    = 6
)

// The prediction transforms, which apply a correction to a predicted value.
const transformWrap, transformOctahedron = 1, 3

// maxParallelograms is the most that one prediction averages.
const maxParallelograms = 4

// A predictor turns corrections into values, in place and in order.
type predictor struct {
	*decoder
	*order
	values []int32
	width  int
}

func (p *predictor) value(entry int) []int32 { return p.values[entry*p.width:][:p.width] }

func (d *decoder) readIntegers(a *attribute, o *order, count int) []int32 {
	p := &predictor{decoder: d, order: o, width: a.width}
	method := int8(d.byte())
	transform := byte(transformWrap)
	if a.encoderType == encoderNormals {
		p.width = 2
	}
	if method != predictionNone {
		transform = d.byte()
	}
	if transform != transformWrap && (transform != transformOctahedron || p.width != 2) {
		unsupported("the transform %d", transform)
	}
	var symbols []uint32
	if compressed := d.byte() != 0; compressed {
		symbols = d.symbols(count*p.width, p.width)
	} else {
		bytes := int(d.byte())
		for range count * p.width {
			symbols = append(symbols, d.little(bytes))
		}
	}
	p.values = make([]int32, len(symbols))
	for i, s := range symbols {
		p.values[i] = int32(s)
		if transform == transformWrap {
			p.values[i] = int32(s>>1) ^ -int32(s&1)
		}
	}
	if method == predictionNone {
		return p.values
	}

	predict := p.scheme(method)
	var correct func(value []int32, predicted []int64)
	if transform == transformWrap {
		correct = d.readWrap()
	} else {
		f := d.readOctahedron()
		correct = f.correct
		if method == predictionGeometricNormal {
			predict = p.geometricNormalScheme(f)
		}
	}
	predicted := make([]int64, p.width)
	for entry := range count {
		clear(predicted)
		if !predict(entry, predicted) && entry > 0 {
			widen(predicted, p.value(entry-1))
		}
		correct(p.value(entry), predicted)
	}
	return p.values
}

func widen(to []int64, from []int32) {
	for k, n := range from {
		to[k] = int64(n)
	}
}

// A scheme predicts an entry into out, which starts at zero, or reports false to take the previous value.
type scheme func(entry int, out []int64) bool

func (p *predictor) scheme(method int8) scheme {
	switch method {
	case predictionDifference, predictionGeometricNormal:
		return func(int, []int64) bool { return false }
	case predictionParallelogram:
		return func(entry int, out []int64) bool {
			across := p.across(p.corners[entry], entry)
			if across != none {
				p.addParallelogram(across, out)
			}
			return across != none
		}
	case predictionMultiParallelogram:
		return p.multiParallelogramScheme()
	case predictionTexCoords:
		return p.texCoordsScheme()
	}
	unsupported("the prediction %d", method)
	return nil
}

// across returns the corner opposite c, if its whole face is known before an entry.
func (p *predictor) across(c corner, entry int) corner {
	c = p.opposite[c]
	if c == none || max(p.entry(c), p.entry(next(c)), p.entry(prev(c))) >= entry {
		return none
	}
	return c
}

func (p *predictor) addParallelogram(c corner, out []int64) {
	far := p.value(p.entry(c))
	a, b := p.value(p.entry(next(c))), p.value(p.entry(prev(c)))
	for k := range out {
		out[k] += int64(a[k] + b[k] - far[k])
	}
}

// multiParallelogramScheme averages up to four, less those that the stream marks as lying across a crease.
func (p *predictor) multiParallelogramScheme() scheme {
	var isCrease [maxParallelograms]func() bool
	for i := range isCrease {
		if p.varint() > 0 {
			isCrease[i] = p.rabsDecoder()
		}
	}
	return func(entry int, out []int64) bool {
		found := make([]corner, 0, len(isCrease))
		used := int64(0)
		for c := range p.around(p.corners[entry]) {
			if across := p.across(c, entry); across != none {
				found = append(found, across)
				if len(found) == len(isCrease) {
					break
				}
			}
		}
		for _, across := range found {
			if !isCrease[len(found)-1]() {
				p.addParallelogram(across, out)
				used++
			}
		}
		for k := range out {
			out[k] /= max(used, 1)
		}
		return used > 0
	}
}

type vector [3]int64

func (a vector) sub(b vector) vector { return vector{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }
func (a vector) dot(b vector) int64  { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

func (p *predictor) position(c corner) (v vector) {
	widen(v[:], p.positions[3*p.mesh.Indices[c]:][:3])
	return v
}

// texCoordsScheme gives a face in the image the shape that it has in space, on the side that the stream names.
func (p *predictor) texCoordsScheme() scheme {
	count := int(p.little(4))
	require(count <= len(p.corners) && p.width == 2)
	orientations := make([]int64, count)
	same := p.rabsDecoder()
	orientation := int64(1)
	for i := range orientations {
		if !same() {
			orientation = -orientation
		}
		orientations[i] = orientation
	}
	return func(entry int, out []int64) bool {
		c := p.corners[entry]
		first, second := p.entry(next(c)), p.entry(prev(c))
		if first >= entry {
			return false
		}
		widen(out, p.value(first))
		if second >= entry {
			return true
		}
		du, dv := int64(p.value(second)[0])-out[0], int64(p.value(second)[1])-out[1]
		origin := p.position(next(c))
		edge := p.position(prev(c)).sub(origin)
		tip := p.position(c).sub(origin)
		length2, along := edge.dot(edge), edge.dot(tip)
		if du == 0 && dv == 0 || length2 == 0 {
			return true
		}
		off := tip.sub(vector{edge[0] * along / length2, edge[1] * along / length2, edge[2] * along / length2})
		height := orientations[len(orientations)-1] * intSqrt(uint64(off.dot(off))*uint64(length2))
		orientations = orientations[:len(orientations)-1]
		out[0], out[1] = (out[0]*length2+du*along+dv*height)/length2, (out[1]*length2+dv*along-du*height)/length2
		return true
	}
}

func intSqrt(n uint64) int64 {
	root := min(uint64(math.Sqrt(float64(n)))+1, math.MaxUint32)
	for root*root > n {
		root--
	}
	return int64(root)
}

// readWrap returns the correction for values that wrap around within their range.
func (d *decoder) readWrap() func(value []int32, predicted []int64) {
	low, high := int32(d.little(4)), int32(d.little(4))
	return func(value []int32, predicted []int64) {
		for k := range value {
			value[k] += min(max(int32(predicted[k]), low), high)
			if value[k] > high {
				value[k] -= high - low + 1
			} else if value[k] < low {
				value[k] += high - low + 1
			}
		}
	}
}
