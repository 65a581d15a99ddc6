// Package checksum has the SHA-256 hashes that name sources and artifacts, in lower-case hexadecimal.
package checksum

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"strings"
)

// Valid reports whether text has the form of a hash.
func Valid(text string) bool {
	return len(text) == hex.EncodedLen(sha256.Size) && strings.Trim(text, "0123456789abcdef") == ""
}

// Of reads r to its end, unless ctx ends first, and returns its hash and its size.
func Of(ctx context.Context, r io.Reader) (hash string, size int64, _ error) {
	const stride = 8 << 20
	sum := sha256.New()
	for ctx.Err() == nil {
		n, err := io.CopyN(sum, r, stride)
		size += n
		if errors.Is(err, io.EOF) {
			return hex.EncodeToString(sum.Sum(nil)), size, nil
		} else if err != nil {
			return "", size, err
		}
	}
	return "", size, ctx.Err()
}
