package meshopt

import "math/bits"

// Version 1 adds a control for each byte of a block's elements, and a channel mode for each four.
const (
	attributesHeaderV1 = 0xa1
	minTailBytesV1     = 24

	controlNarrow, controlWide, controlZero, controlLiteral = 0, 1, 2, 3
	channelBytes, channelShorts, channelXOR                 = 0, 1, 2
)

// DecodeAttributes fills out with elements of stride bytes, from a stream of either version.
func DecodeAttributes(out, stream []byte, stride int) error {
	if stride <= 0 || stride > 256 || stride%4 != 0 || len(out)%stride != 0 {
		return ErrDamaged
	}
	if len(stream) == 0 || stream[0]&^1 != attributesHeader {
		return ErrDamaged
	}
	v1 := stream[0] == attributesHeaderV1
	tail := stride
	padded := max(minTailBytes, stride)
	if v1 {
		tail += stride / 4
		padded = max(minTailBytesV1, tail)
	}
	if len(stream) < 1+padded {
		return ErrDamaged
	}
	s := source{rest: stream[1 : len(stream)-padded]}
	tailBlock := stream[len(stream)-tail:]
	for start, size := 0, maxBlockElements(stride)*stride; start < len(out) && !s.short; start += size {
		s.block(out[start:min(start+size, len(out))], stride, v1)
	}
	if err := s.finish(); err != nil {
		return err
	}
	for k := 0; k < stride; k += 4 {
		mode := byte(channelBytes)
		if v1 {
			mode = tailBlock[stride+k/4]
		}
		if mode > channelShorts && mode&15 != channelXOR {
			return ErrDamaged
		}
		last := le.Uint32(tailBlock[k:])
		for at := k; at < len(out); at += stride {
			last = advance(last, le.Uint32(out[at:]), mode)
			le.PutUint32(out[at:], last)
		}
	}
	return nil
}

// block fills out with the deltas of one block.
func (s *source) block(out []byte, stride int, v1 bool) {
	var controls [256 / 4]byte
	for i := 0; v1 && i < stride/4; i++ {
		controls[i] = s.take(1)[0]
	}
	count := len(out) / stride
	groupCount := (count + groupSize - 1) / groupSize
	for k := range stride {
		control := controls[k/4] >> (k % 4 * 2) & 3
		widths := [4]int{0, 2, 4, 8}
		header := zeros[:]
		if v1 {
			widths = [...][4]int{controlNarrow: {0, 1, 2, 4}, controlWide: {1, 2, 4, 8}, controlZero: {}, controlLiteral: {}}[control]
		}
		if control < controlZero {
			header = s.take((groupCount + 3) / 4)
		}
		for g := range groupCount {
			n := min(groupSize, count-g*groupSize)
			deltas := s.group(widths[header[g/4]>>(g%4*2)&3])
			if control == controlLiteral {
				copy(deltas[:], s.take(n))
			}
			for i, d := range deltas[:n] {
				out[(g*groupSize+i)*stride+k] = d
			}
		}
	}
}

// group reads deltas of width bits each. The sentinel, with all bits set, stands for a byte that follows.
func (s *source) group(width int) (deltas [groupSize]byte) {
	switch width {
	case 0:
		return deltas
	case 8:
		return [groupSize]byte(s.take(groupSize))
	}
	packed := s.take(2 * width)
	sentinel := byte(1<<width - 1)
	for i := range deltas {
		shift := 8 - width - i*width%8
		if width == 1 { // Single bits alone start from the lowest.
			shift = i % 8
		}
		deltas[i] = packed[i*width/8] >> shift & sentinel
		if deltas[i] == sentinel {
			deltas[i] = s.take(1)[0]
		}
	}
	return deltas
}

// advance returns the four bytes that follow last in a channel.
func advance(last, delta uint32, mode byte) (next uint32) {
	if mode&15 == channelXOR {
		return last ^ bits.RotateLeft32(delta, -int(mode>>4))
	}
	width := 8 << mode
	mask := uint32(1)<<width - 1
	for shift := 0; shift < 32; shift += width {
		d := delta >> shift & mask
		next |= (last>>shift + (d>>1 ^ -(d & 1))) & mask << shift
	}
	return next
}
