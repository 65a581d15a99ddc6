package voxkilnv1

import (
	"errors"
	"fmt"
	"unicode"
	"unicode/utf8"
)

const maxAssetIDBytes = 200

// CheckAssetID returns an error unless id is printable text of 1 to 200 bytes.
// Ids are kept exactly, so one may hold "/", ".." or ":": escape it wherever it
// becomes a key, a route or a file name.
func CheckAssetID(id string) error {
	switch {
	case id == "":
		return errors.New("the asset id is empty: give a name of up to 200 bytes")
	case len(id) > maxAssetIDBytes:
		return fmt.Errorf("the asset id has %d bytes, over the limit of %d: shorten it", len(id), maxAssetIDBytes)
	case !utf8.ValidString(id):
		return fmt.Errorf("the asset id %q is not UTF-8: give it as UTF-8 text", id)
	}
	for _, r := range id {
		if unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp) {
			return fmt.Errorf("the asset id %q holds the control character %U: use printable text", id, r)
		}
	}
	return nil
}
