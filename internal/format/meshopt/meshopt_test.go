package meshopt

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
	"github.com/voxkiln/voxkiln/mesh"
)

func TestAttributesComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		stride := 4 * (1 + random.IntN(64))
		spread := 1 << random.IntN(9)
		data := make([]byte, stride*(1+random.IntN(300)))
		for i := range data {
			data[i] = byte(i%stride + random.IntN(spread))
		}
		stream := EncodeAttributes(data, stride)
		back := make([]byte, len(data))
		if err := DecodeAttributes(back, stream, stride); err != nil || !bytes.Equal(back, data) {
			t.Fatalf("%d bytes at a stride of %d changed: %v", len(data), stride, err)
		}
		if DecodeAttributes(back, stream[:len(stream)-1], stride) == nil {
			t.Fatal("a stream that is cut short was accepted")
		}
	}
}

// The bytes and their deltas are the specification's own example.
func TestAGroupDecodesAsSpecified(t *testing.T) {
	s := source{rest: []byte{0x17, 0x5f, 0xf0, 0xbc, 0x77, 0xa9, 0x21, 0x00, 0x34, 0xb5}}
	want := []int8{-1, -4, -3, 26, -91, 0, -6, 6, -4, -4, 5, -5, 1, -1, 0, 0}
	for i, d := range s.group(4) {
		if got := int8(d>>1 ^ -(d & 1)); got != want[i] {
			t.Errorf("delta %d is %d, want %d", i, got, want[i])
		}
	}
}

func TestTrianglesComeBackWithTheirWinding(t *testing.T) {
	welded, _ := mesh.Weld(shapes.Icosphere(4))
	ordered := mesh.Order(welded[0]).Indices
	if size := len(EncodeTriangles(ordered)); size > 2*len(ordered)/3 {
		t.Errorf("%d ordered triangles take %d bytes", len(ordered)/3, size)
	}
	lists := [][]uint32{ordered, {5, 0, 1}, {1 << 31, 0, 7}}
	random := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		list := make([]uint32, 3*random.IntN(80))
		for i := range list {
			list[i] = uint32(random.IntN(3 + i/3))
		}
		lists = append(lists, list)
	}
	for _, list := range lists {
		back := make([]byte, 4*len(list))
		if err := DecodeTriangles(back, EncodeTriangles(list), 4); err != nil {
			t.Fatal(err)
		}
		for at := 0; at < len(list); at += 3 {
			got := []uint32{le.Uint32(back[4*at:]), le.Uint32(back[4*at+4:]), le.Uint32(back[4*at+8:])}
			twice := slices.Concat(list[at:at+3], list[at:at+3])
			if !slices.Equal(got, twice[:3]) && !slices.Equal(got, twice[1:4]) && !slices.Equal(got, twice[2:5]) {
				t.Fatalf("%v came back as %v", list[at:at+3], got)
			}
		}
	}
}

func TestASequenceFollowsTwoBaselines(t *testing.T) {
	out := make([]byte, 8)
	err := DecodeSequence(out, []byte{indicesHeader, 5 << 2, 20<<2 | 1, 1 << 2, 2 | 1, 0, 0, 0, 0}, 2)
	if want := []byte{5, 0, 20, 0, 6, 0, 19, 0}; err != nil || !bytes.Equal(out, want) {
		t.Errorf("got %v and %v, want %v", out, err, want)
	}
}

func TestFilters(t *testing.T) {
	for _, d := range shapes.Icosphere(2).Positions {
		data := AppendDirection(nil, d.X, d.Y, d.Z, -1)
		err := Unfilter(Octahedral, data, 4)
		got := shapes.V(float64(int8(data[0])), float64(int8(data[1])), float64(int8(data[2]))).Scale(1. / 127)
		if err != nil || got.Sub(d).Len() > 0.025 || int8(data[3]) != -127 {
			t.Fatalf("%v came back as %v: %v", d, got, err)
		}
	}
	data, rounded := AppendScaled(nil, -3.14159, -4)
	if err := Unfilter(Exponential, data, 4); err != nil || rounded != -3.125 || math.Float32frombits(le.Uint32(data)) != rounded {
		t.Errorf("got %v and %v: %v", rounded, data, err)
	}
	quarterTurn := []byte{0xff, 0x7f, 0, 0, 0, 0, 0xff, 0x7f} // X at full scale, and W left out
	if err := Unfilter(Quaternion, quarterTurn, 8); err != nil || le.Uint16(quarterTurn) != 23170 || le.Uint16(quarterTurn[6:]) != 23170 {
		t.Errorf("got %v: %v", quarterTurn, err)
	}
}
