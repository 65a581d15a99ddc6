package jpeg

import (
	"bytes"
	"encoding/binary"
	"image"
)

const (
	// quickBits of a code are looked up at once.
	quickBits = 10
	// mostBlockBytes is over the most that one block's codes can take, with the bytes read ahead.
	mostBlockBytes = 64*4 + 8
)

// A codeTable reads Huffman codes.
type codeTable struct {
	// quick holds a short code's length, or 0, and its symbol.
	quick [1 << quickBits]struct{ length, symbol uint8 }
	// ends hold the code after the last of each length, and offsets take a code to its symbol.
	ends, offsets [17]int
	symbols       []byte
}

// newCodeTable returns nil if there are more codes than their lengths allow.
func newCodeTable(counts, symbols []byte) *codeTable {
	t, code, at := &codeTable{symbols: symbols}, 0, 0
	for length := 1; length <= 16; length, code = length+1, code<<1 {
		t.ends[length], t.offsets[length] = code+int(counts[length-1]), at-code
		if t.ends[length] > 1<<length {
			return nil
		}
		for ; code < t.ends[length]; code, at = code+1, at+1 {
			for spare, i := quickBits-length, 0; spare >= 0 && i < 1<<spare; i++ {
				t.quick[code<<spare|i].length, t.quick[code<<spare|i].symbol = uint8(length), symbols[at]
			}
		}
	}
	return t
}

// long reads a code that the quick table lacks. Its length is 0 if there is none.
func (t *codeTable) long(ahead uint64) (length, symbol uint8) {
	for length := quickBits + 1; length <= 16; length++ {
		if code := int(ahead >> (64 - length)); code < t.ends[length] {
			return uint8(length), t.symbols[code+t.offsets[length]]
		}
	}
	return 0, 0
}

// A scan is coded data without its stuffing and markers.
type scan struct {
	data []byte
	// ends hold where each restart interval stops, in bytes, and at is in bits.
	ends []int
	at   uint
}

// newScan reports false unless the data runs, through restart markers in their order, to the end of the image.
func newScan(data []byte) (*scan, bool) {
	s := &scan{data: make([]byte, 0, len(data)+mostBlockBytes)}
	for {
		at := bytes.IndexByte(data, 0xff)
		if at < 0 || at+1 == len(data) {
			return nil, false
		}
		marker := data[at+1]
		switch s.data, data = append(s.data, data[:at]...), data[at+2:]; marker {
		case 0:
			s.data = append(s.data, 0xff)
		case 0xd0 + byte(len(s.ends)%8):
			s.ends = append(s.ends, len(s.data))
		default:
			s.data, s.ends = s.data[:len(s.data)+mostBlockBytes], append(s.ends, len(s.data))
			return s, marker == 0xd9
		}
	}
}

// restart moves to the next interval, and reports whether this one was used up.
func (s *scan) restart() bool {
	s.at = (s.at + 7) / 8 * 8
	end := s.ends[0]
	s.ends = s.ends[1:]
	return int(s.at/8) == end
}

// readBlock gives the samples of a component's next block.
func (s *scan) readBlock(c *component, out *plane) bool {
	*out = plane{}
	data, at, table, steps := s.data, s.at, c.means, c.steps
	for k := uint(0); k < 64; k, table = k+1, c.frequencies {
		ahead := binary.BigEndian.Uint64(data[at/8:]) << (at % 8)
		quick := table.quick[ahead>>(64-quickBits)]
		length, symbol := quick.length, quick.symbol
		if length == 0 {
			if length, symbol = table.long(ahead); length == 0 {
				return false
			}
		}
		// A value that starts with a 0 is negative.
		size := uint(symbol & 15)
		ahead, at = ahead<<(length%64), at+uint(length)+size
		value := int32(ahead>>32>>(32-size)) - (1<<size-1)&^int32(int64(ahead)>>63)
		if k == 0 {
			if c.mean += value; symbol > 11 || c.mean < -2048 || c.mean > 2048 {
				return false
			}
			out[0] = float32(c.mean) * steps[0]
			continue
		}
		if symbol == endOfBlock {
			break
		}
		if k += uint(symbol >> 4); k >= 64 || size == 0 && symbol != sixteenZeros {
			return false
		}
		out[zigzag[k]%64] = float32(value) * steps[k]
	}
	var half plane
	synthesise(out, &half)
	synthesise(&half, out)
	s.at = at
	return at <= 8*uint(s.ends[0])
}

func (r *reader) readScan(data []byte) (*image.NRGBA, bool) {
	s, ok := newScan(data)
	if !ok {
		return nil, false
	}
	img := image.NewNRGBA(image.Rect(0, 0, r.width, r.height))
	var lumas [4]plane
	var colours, wide [2]plane
	for y, units := 0, 0; y < r.height; y += 8 * r.down {
		for x := 0; x < r.width; x, units = x+8*r.across, units+1 {
			if r.interval > 0 && units == r.interval {
				if !s.restart() || len(s.ends) == 0 {
					return nil, false
				}
				units, r.components[0].mean, r.components[1].mean, r.components[2].mean = 0, 0, 0, 0
			}
			for i := range r.across * r.down {
				ok = ok && s.readBlock(&r.components[0], &lumas[i])
			}
			if !ok || !s.readBlock(&r.components[1], &colours[0]) || !s.readBlock(&r.components[2], &colours[1]) {
				return nil, false
			}
			if r.across*r.down == 1 {
				paint(img, x, y, &lumas[0], &colours)
				continue
			}
			for i := range r.across * r.down {
				left, top := i%r.across*8, i/r.across*8
				r.widen(&colours[0], &wide[0], left, top)
				r.widen(&colours[1], &wide[1], left, top)
				paint(img, x+left, y+top, &lumas[i], &wide)
			}
		}
	}
	return img, s.restart() && len(s.ends) == 0
}

// widen repeats a colour's samples, for the block of luma at a place in the unit.
func (r *reader) widen(from, to *plane, left, top int) {
	for y := range 8 {
		row, source := (*[8]float32)(to[8*y:]), from[(top+y)>>(r.down-1)*8+left/2:]
		if r.across == 1 {
			*row = [8]float32(source)
		} else {
			h := (*[4]float32)(source)
			row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7] = h[0], h[0], h[1], h[1], h[2], h[2], h[3], h[3]
		}
	}
}

// paint writes as much of a square as is in the image.
func paint(img *image.NRGBA, x, y int, luma *plane, colours *[2]plane) {
	size := img.Rect.Max
	if x+8 <= size.X && y+8 <= size.Y {
		toPixels(luma, &colours[0], &colours[1], img.Pix[y*img.Stride+4*x:], img.Stride)
		return
	}
	var square [4 * 64]byte
	toPixels(luma, &colours[0], &colours[1], square[:], 4*8)
	for row := 0; row < min(8, size.Y-y) && x < size.X; row++ {
		copy(img.Pix[(y+row)*img.Stride+4*x:], square[4*8*row:][:4*min(8, size.X-x)])
	}
}
