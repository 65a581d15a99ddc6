//go:build !amd64 || purego

package png

func unpaeth(row, above []byte, size int) { unpaethPortable(row, above, size) }
