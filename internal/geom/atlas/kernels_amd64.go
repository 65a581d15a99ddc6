//go:build amd64 && !purego

package atlas

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

func firstFit(lines []byte, probes []probe, room int) int {
	if !cpu.X86.HasAVX2 {
		return firstFitPortable(lines, probes, room)
	}
	var places [maxCells / 64]uint64
	if fitsAVX2(lines, probes, &places) {
		for word, set := range &places {
			if set != 0 {
				return min(64*word+bits.TrailingZeros64(set), room+1)
			}
		}
	}
	return room + 1
}

//go:noescape
func fitsAVX2(lines []byte, probes []probe, places *[8]uint64) bool
