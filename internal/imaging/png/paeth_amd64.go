//go:build amd64 && !purego

package png

import "golang.org/x/sys/cpu"

// unpaeth may read a byte past the end of each row.
func unpaeth(row, above []byte, size int) {
	if cpu.X86.HasAVX2 {
		unpaethAVX2(row[:len(row)+1], above[:len(row)+1], size)
	} else {
		unpaethPortable(row, above, size)
	}
}

//go:noescape
func unpaethAVX2(row, above []byte, size int)
