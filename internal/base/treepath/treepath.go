// Package treepath names the files of a static tree, with forward slashes, as client/js/src/host.js does.
package treepath

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

// Manifest returns where a tree has an asset's manifest. The words are for people, and the hash
// tells ids apart. No file system or web server folds, decodes or reserves such a name.
func Manifest(asset string) string {
	words := cmp.Or(strings.ToLower(strings.Join(word.FindAllString(asset, -1), "-")), "asset")
	sum := sha256.Sum256([]byte(asset))
	return fmt.Sprintf("manifests/%.40s-%x.json", words, sum[:16])
}

// Artifact returns where a tree has the artifact with a hash.
func Artifact(sha256 string) string { return "artifacts/" + sha256 }
