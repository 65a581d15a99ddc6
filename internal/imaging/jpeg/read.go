package jpeg

import (
	"bytes"
	"encoding/binary"
	"image"
)

// A reader holds a file's tables and frame.
type reader struct {
	width, height int
	components    [3]component
	// across and down are how many blocks of luma go with one of each colour.
	across, down int
	// steps are in the file's order.
	steps [4]*plane
	// tables are the means', then the frequencies'.
	tables [2][2]*codeTable
	// interval is how many units lie between restart markers, or 0.
	interval int
}

type component struct {
	id, stepsID        uint8
	steps              *plane
	means, frequencies *codeTable
	mean               int32
}

// Decode reads a sound baseline JPEG of luma and two colours in one scan, with
// colour at full or half resolution. For any other file it reports false, which
// leaves it to a general decoder. It allocates what the file's header says.
func Decode(data []byte) (*image.NRGBA, bool) {
	data, ok := bytes.CutPrefix(data, []byte{0xff, 0xd8})
	var r reader
	for ok && len(data) >= 4 && data[0] == 0xff {
		marker, end := data[1], 2+int(binary.BigEndian.Uint16(data[2:]))
		if end < 4 || end > len(data) {
			break
		}
		body := data[4:end]
		switch data = data[end:]; {
		case marker == 0xda:
			if r.readScanHeader(body) {
				return r.readScan(data)
			}
			ok = false
		case marker == 0xc0:
			ok = r.readFrame(body)
		case marker == 0xc4:
			ok = r.readCodes(body)
		case marker == 0xdb:
			ok = r.readSteps(body)
		case marker == 0xdd && len(body) == 2:
			r.interval = int(binary.BigEndian.Uint16(body))
		case marker == 0xee: // Adobe's segment can say that the colours are RGB.
			ok = len(body) >= 12 && body[11] == 1
		default:
			ok = marker&0xf0 == 0xe0 || marker == 0xfe
		}
	}
	return nil, false
}

func (r *reader) readFrame(body []byte) bool {
	if r.width != 0 || len(body) != 15 || body[0] != 8 || body[5] != 3 {
		return false
	}
	r.height, r.width = int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))
	r.across, r.down = int(body[7]>>4), int(body[7]&15)
	for i := range r.components {
		c := component{id: body[6+3*i], stepsID: body[8+3*i]}
		if r.components[i] = c; c.stepsID > 3 || c.id != body[6]+uint8(i) || i > 0 && body[7+3*i] != 0x11 {
			return false
		}
	}
	return r.width > 0 && r.height > 0 && min(r.across, r.down) >= 1 && max(r.across, r.down) <= 2
}

func (r *reader) readSteps(body []byte) bool {
	for ; len(body) >= 65 && body[0] < 4; body = body[65:] {
		steps := new(plane)
		for i := range steps {
			steps[i] = float32(body[1+i])
		}
		r.steps[body[0]] = steps
	}
	return len(body) == 0
}

func (r *reader) readCodes(body []byte) bool {
	for len(body) >= 17 && body[0]&0xee == 0 {
		total := 0
		for _, n := range body[1:17] {
			total += int(n)
		}
		if total == 0 || total > 256 || len(body) < 17+total {
			return false
		}
		table := newCodeTable(body[1:17], body[17:17+total])
		if table == nil {
			return false
		}
		r.tables[body[0]>>4][body[0]&1], body = table, body[17+total:]
	}
	return len(body) == 0
}

func (r *reader) readScanHeader(body []byte) bool {
	if r.width == 0 || len(body) != 10 || body[0] != 3 {
		return false
	}
	for i := range r.components {
		c, tables := &r.components[i], body[2+2*i]
		c.steps, c.means, c.frequencies = r.steps[c.stepsID], r.tables[0][tables>>4&1], r.tables[1][tables&1]
		if body[1+2*i] != c.id || tables&0xee != 0 || c.steps == nil || c.means == nil || c.frequencies == nil {
			return false
		}
	}
	return true
}
