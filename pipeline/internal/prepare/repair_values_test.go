package prepare

import (
	"math"
	"slices"
	"testing"
)

func TestAWrongValueIsClampedWhereverItLies(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, tt := range []struct{ low, high, value, want float32 }{
		{0, 1, 1, 1}, {0, 1, 1.0000001, 1}, {0, 1, -1e-45, 0}, {0, 1, -2, 0}, {0, 1, nan, 0}, {0, 1, -nan, 0}, {0, 1, inf, 0},
		{-farthest, farthest, -3, -3}, {-farthest, farthest, 2e18, 0}, {-farthest, farthest, -inf, 0}, {-farthest, farthest, nan, 0},
	} {
		for at := range 19 {
			values := slices.Repeat([]float32{0.5}, 19)
			values[at] = tt.value
			if wrong := clamp(values, tt.low, tt.high); values[at] != tt.want || (wrong == 0) != (tt.value == tt.want) {
				t.Errorf("%v at %d became %v, and %d were wrong", tt.value, at, values[at], wrong)
			}
		}
	}
}
