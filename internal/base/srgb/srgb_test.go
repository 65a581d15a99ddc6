package srgb

import (
	"math"
	"testing"
)

func TestEncodeUndoesDecode(t *testing.T) {
	for c := range 256 {
		if got := Encode(Decode(uint8(c))); int(got) != c {
			t.Errorf("%d came back as %d", c, got)
		}
	}
	if got := Decode(128); math.Abs(float64(got)-0.21586) > 1e-5 {
		t.Errorf("Decode(128) = %v, want 0.21586", got)
	}
}

func TestEncodeRoundsToTheNearestByte(t *testing.T) {
	const n = 200_000
	for i := range n + 1 {
		x := float64(i) / n
		want := 12.92 * x
		if x > 0.0031308 {
			want = 1.055*math.Pow(x, 1/2.4) - 0.055
		}
		if got := Encode(float32(x)); math.Abs(float64(got)-255*want) > 0.5001 {
			t.Fatalf("Encode(%v) = %d, want %.3f", x, got, 255*want)
		}
	}
}

func TestEncodeClamps(t *testing.T) {
	for x, want := range map[float64]uint8{-1: 0, 2: 255, math.Inf(1): 255, math.Inf(-1): 0, math.NaN(): 0} {
		if got := Encode(float32(x)); got != want {
			t.Errorf("Encode(%v) = %d, want %d", x, got, want)
		}
	}
}
