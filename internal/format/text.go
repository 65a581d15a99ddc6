package format

import (
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/voxkiln/voxkiln/internal/fault"
)

// Text reads a file as UTF-8, or as UTF-16 if a byte-order mark says so. Other
// bytes pass as they are, so that names in a code page stay distinct.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// NotUTF8 reports whether text has bytes that are not UTF-8, or the U+FFFD that stands for them.
func NotUTF8(text string) bool { return strings.ContainsRune(text, utf8.RuneError) }

func validUTF8(text string) string { return strings.ToValidUTF8(text, string(utf8.RuneError)) }

// Name returns a name from Text as a scene must hold it: with U+FFFD, and a finding, for what is not UTF-8.
func Name(text string, findings *fault.Findings) string {
	if !utf8.ValidString(text) {
		findings.Add(fault.DataLeftOut, "some names lost letters, because the file's encoding is not UTF-8; save it as UTF-8")
	}
	return validUTF8(text)
}
