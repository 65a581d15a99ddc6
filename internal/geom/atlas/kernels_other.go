//go:build !amd64 || purego

package atlas

func firstFit(lines []byte, probes []probe, room int) int {
	return firstFitPortable(lines, probes, room)
}
