// Package spelling matches what people type with the names that there are.
package spelling

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Fold makes maxBytes, max_bytes and "Max-Bytes" one name.
func Fold(name string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(strings.TrimSpace(name)))
}

// Nearest returns the choice that word is most likely a slip for, or "" if none is near.
func Nearest(word string, choices []string) string {
	word = Fold(word)
	best := ""
	fewest := min(len(word)/3, 3) + 2
	for _, choice := range choices {
		if n := edits(word, Fold(choice)); n < fewest {
			best, fewest = choice, n
		}
	}
	return best
}

// Closest returns up to count of some names, the likest to a word or pattern first, however unlike.
func Closest(word string, names []string, count int) []string {
	const longest = 100 // This bounds the work on each.
	word = Fold(strings.Trim(word, "*?"))
	word = word[:min(len(word), longest)]
	distances := map[string]int{}
	for _, name := range names {
		folded := Fold(name[:min(len(name), longest)])
		if name != "" && strings.Contains(folded, word) {
			distances[name] = 0
		} else if name != "" {
			distances[name] = min(edits(word, folded), 1+edits(word, folded[:min(len(folded), len(word))]))
		}
	}
	nearest := slices.SortedFunc(maps.Keys(distances),
		func(a, b string) int { return cmp.Or(distances[a]-distances[b], cmp.Compare(a, b)) })
	return nearest[:min(len(nearest), count)]
}

// Suggest returns the remedy for a word that is none of the choices.
func Suggest(word string, choices []string) string {
	if best := Nearest(word, choices); best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "use one of " + strings.Join(choices, ", ")
}

// edits returns the Levenshtein distance between a and b.
func edits(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
