package draco

import "math"

// The ways to predict a value from earlier ones.
const (
	predictNothing        = -2
	predictPrevious       = 0
	predictParallelogram  = 1
	predictParallelograms = 4
	predictUV             = 5
	predictNormal         = 6
)

// A predictor turns corrections into values, in place and in order.
type predictor struct {
	*decoder
	*order
	values []int32
	width  int
}

func (p *predictor) value(entry int) []int32 { return p.values[entry*p.width:][:p.width] }

func (d *decoder) readIntegers(a *attribute, o *order, count int) []int32 {
	const wrapped, octahedral = 1, 3
	p, method, transform := &predictor{decoder: d, order: o, width: a.width}, int8(d.byte()), byte(wrapped)
	if a.coding == codedNormals {
		p.width = 2
	}
	if method != predictNothing {
		transform = d.byte()
	}
	if transform != wrapped && (transform != octahedral || p.width != 2) {
		unsupported("the transform %d", transform)
	}
	var symbols []uint32
	if packed := d.byte() != 0; packed {
		symbols = d.symbols(count*p.width, p.width)
	} else {
		bytes := int(d.byte())
		for range count * p.width {
			symbols = append(symbols, d.little(bytes))
		}
	}
	p.values = make([]int32, len(symbols))
	for i, s := range symbols {
		if p.values[i] = int32(s); transform == wrapped {
			p.values[i] = int32(s>>1) ^ -int32(s&1)
		}
	}
	if method == predictNothing {
		return p.values
	}

	guess := p.guesser(method)
	var correct func(value []int32, guess []int64)
	if transform == wrapped {
		correct = d.readWrap()
	} else {
		f := d.readOctahedron()
		if correct = f.correct; method == predictNormal {
			guess = p.normalGuesser(f)
		}
	}
	guessed := make([]int64, p.width)
	for entry := range count {
		if clear(guessed); !guess(entry, guessed) && entry > 0 {
			widen(guessed, p.value(entry-1))
		}
		correct(p.value(entry), guessed)
	}
	return p.values
}

func widen(to []int64, from []int32) {
	for k, n := range from {
		to[k] = int64(n)
	}
}

// A guesser fills out, which starts at zero, or reports false to take the previous value.
type guesser func(entry int, out []int64) bool

func (p *predictor) guesser(method int8) guesser {
	switch method {
	case predictPrevious, predictNormal:
		return func(int, []int64) bool { return false }
	case predictParallelogram:
		return func(entry int, out []int64) bool {
			across := p.across(p.corners[entry], entry)
			if across != none {
				p.addParallelogram(across, out)
			}
			return across != none
		}
	case predictParallelograms:
		return p.parallelogramsGuesser()
	case predictUV:
		return p.uvGuesser()
	}
	unsupported("the prediction %d", method)
	return nil
}

// across returns the corner opposite c, if its whole face is known before an entry.
func (p *predictor) across(c corner, entry int) corner {
	if c = p.opposite[c]; c == none || max(p.entry(c), p.entry(next(c)), p.entry(prev(c))) >= entry {
		return none
	}
	return c
}

func (p *predictor) addParallelogram(c corner, out []int64) {
	far, a, b := p.value(p.entry(c)), p.value(p.entry(next(c))), p.value(p.entry(prev(c)))
	for k := range out {
		out[k] += int64(a[k] + b[k] - far[k])
	}
}

// parallelogramsGuesser averages up to four, less those that the stream marks as lying across a crease.
func (p *predictor) parallelogramsGuesser() guesser {
	var isCrease [4]func() bool
	for i := range isCrease {
		if p.count() > 0 {
			isCrease[i] = p.flags()
		}
	}
	return func(entry int, out []int64) bool {
		found, used := make([]corner, 0, len(isCrease)), int64(0)
		for c := range p.around(p.corners[entry]) {
			if across := p.across(c, entry); across != none {
				if found = append(found, across); len(found) == len(isCrease) {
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

// uvGuesser gives a face in the image the shape that it has in space, on the side that the stream names.
func (p *predictor) uvGuesser() guesser {
	count := int(p.little(4))
	require(count <= len(p.corners) && p.width == 2)
	sides, same, side := make([]int64, count), p.flags(), int64(1)
	for i := range sides {
		if !same() {
			side = -side
		}
		sides[i] = side
	}
	return func(entry int, out []int64) bool {
		c := p.corners[entry]
		first, second := p.entry(next(c)), p.entry(prev(c))
		if first >= entry {
			return false
		}
		if widen(out, p.value(first)); second >= entry {
			return true
		}
		du, dv := int64(p.value(second)[0])-out[0], int64(p.value(second)[1])-out[1]
		origin := p.position(next(c))
		edge, tip := p.position(prev(c)).sub(origin), p.position(c).sub(origin)
		length2, along := edge.dot(edge), edge.dot(tip)
		if du == 0 && dv == 0 || length2 == 0 {
			return true
		}
		off := tip.sub(vector{edge[0] * along / length2, edge[1] * along / length2, edge[2] * along / length2})
		height := sides[len(sides)-1] * wholeRoot(uint64(off.dot(off))*uint64(length2))
		sides = sides[:len(sides)-1]
		out[0], out[1] = (out[0]*length2+du*along+dv*height)/length2, (out[1]*length2+dv*along-du*height)/length2
		return true
	}
}

func wholeRoot(n uint64) int64 {
	root := min(uint64(math.Sqrt(float64(n)))+1, math.MaxUint32)
	for root*root > n {
		root--
	}
	return int64(root)
}

// readWrap returns the correction for values that wrap around within their range.
func (d *decoder) readWrap() func(value []int32, guess []int64) {
	low, high := int32(d.little(4)), int32(d.little(4))
	return func(value []int32, guess []int64) {
		for k := range value {
			if value[k] += min(max(int32(guess[k]), low), high); value[k] > high {
				value[k] -= high - low + 1
			} else if value[k] < low {
				value[k] += high - low + 1
			}
		}
	}
}
