// Package filename turns asset ids into file names that are safe on Linux,
// macOS and Windows.
package filename

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const maxBytes = 255

// device matches the names that Windows reserves, with any extension.
var device = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// Escape returns id as one file name, and different ids give different names.
// Whatever some system forbids or treats specially is percent-encoded, so
// "Game: Main" gives "Game%3A Main". A name that would pass 255 bytes is cut,
// and ends with a hash of the id.
//
// Case is kept. Use [EscapeAll] for names that share a folder.
func Escape(id string) string {
	if id == "" {
		return "%"
	}
	var name strings.Builder
	for i := 0; i < len(id); {
		r, size := utf8.DecodeRuneInString(id[i:])
		first, last := i == 0, i+size == len(id)
		if forbidden(r) || (first || last) && (r == '.' || r == ' ') || first && device.MatchString(id) {
			for _, b := range []byte(id[i : i+size]) {
				fmt.Fprintf(&name, "%%%02X", b)
			}
		} else {
			name.WriteRune(r)
		}
		i += size
	}
	if name.Len() > maxBytes {
		return withHash(name.String(), id)
	}
	return name.String()
}

// EscapeAll escapes each id. Different ids that macOS or Windows would take for
// one name, such as "v2" and "V2", each end with a hash, on every system.
func EscapeAll(ids []string) []string {
	names := make([]string, len(ids))
	owner := map[string]string{}
	contested := map[string]bool{}
	for i, id := range ids {
		names[i] = Escape(id)
		folded := Fold(names[i])
		if other, taken := owner[folded]; taken && other != id {
			contested[folded] = true
		}
		owner[folded] = id
	}
	for i, id := range ids {
		if contested[Fold(names[i])] {
			names[i] = withHash(names[i], id)
		}
	}
	return names
}

// Fold returns equal text for names that differ only in case or in Unicode
// composition, which some file systems take for one name.
func Fold(name string) string {
	return norm.NFD.String(strings.ToLower(strings.ToUpper(norm.NFD.String(name))))
}

func forbidden(r rune) bool {
	return r == utf8.RuneError || !unicode.IsPrint(r) || strings.ContainsRune(`%<>:"/\|?*`, r)
}

// withHash marks the hash with "%~", which percent-encoding never produces.
func withHash(name, id string) string {
	sum := sha256.Sum256([]byte(id))
	suffix := fmt.Sprintf("%%~%x", sum[:16])
	if room := maxBytes - len(suffix); len(name) > room {
		name = strings.ToValidUTF8(name[:room], "")
	}
	return name + suffix
}

// IsLitter reports whether a name is that of a hidden file, or of what macOS adds to a zip.
func IsLitter(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }
