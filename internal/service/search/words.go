package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// shortWord is the most bytes in a word that is too common to look for inside others, as the "a" of "wall a" is.
const shortWord = 2

// A name is an id as searches see it.
type name struct {
	// letters is its folded words with nothing between them: "lamppost2" for "LampPost_2".
	letters string
	// initials has the start of each word after a space: " la po 2".
	initials string
}

func nameOf(id string) name {
	var letters, initials []byte
	for _, field := range fields(id) {
		for field != "" {
			end := wordEnd(field)
			word := fold(field[:end])
			letters = append(letters, word...)
			initials = append(initials, ' ')
			initials = append(initials, word[:min(len(word), shortWord)]...)
			field = field[end:]
		}
	}
	both := string(letters) + string(initials)
	return name{both[:len(letters)], both[len(letters):]}
}

// wordEnd returns the length of the first word in text that has no separators: "lamp" of "lampPost", "HD" of "HDLamp", "lod" of "lod2".
func wordEnd(text string) int {
	var before rune
	for at, r := range text {
		after, _ := utf8.DecodeRuneInString(text[at+utf8.RuneLen(r):])
		capital := unicode.IsUpper(r) && (!unicode.IsUpper(before) || unicode.IsLower(after))
		if at > 0 && (capital || unicode.IsDigit(r) != unicode.IsDigit(before)) {
			return at
		}
		before = r
	}
	return len(text)
}

// fields splits text at its separators, once it has one encoding and no accents.
func fields(text string) []string {
	if !isASCII(text) {
		text = norm.NFC.String(strings.Map(withoutAccents, norm.NFKD.String(text)))
	}
	return strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsPunct(r) || unicode.In(r, unicode.Sm, unicode.Sk)
	})
}

// withoutAccents keeps the marks that spell, such as Hindi's vowels and Japanese's voicing.
func withoutAccents(r rune) rune {
	combiningDiacritic := r >= 0x300 && r <= 0x36f
	if combiningDiacritic || unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
		return -1
	}
	return r
}

// plainLetters replaces the letters that Unicode does not take apart.
var plainLetters = strings.NewReplacer("æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ð", "d", "ħ", "h", "ı", "i", "þ", "th")

func fold(word string) string {
	if isASCII(word) {
		return strings.ToLower(word)
	}
	return plainLetters.Replace(cases.Fold().String(word))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// A phrase is the text of a search. Its case means nothing, so only separators part its words.
type phrase struct {
	// literal is text that has nothing but separators, which an id must then contain.
	literal string
	letters string
	// long words may be anywhere in a name. Short ones must start a word, and have a space before them.
	long, short []string
}

func phraseOf(text string) (p phrase) {
	words := fields(text)
	if len(words) == 0 {
		return phrase{literal: strings.TrimSpace(text)}
	}
	for i, word := range words {
		words[i] = fold(word)
	}
	p.letters = strings.Join(words, "")
	for _, word := range distinct(words) {
		if len(word) > shortWord {
			p.long = append(p.long, word)
		} else {
			p.short = append(p.short, " "+word)
		}
	}
	return p
}

func (p *phrase) finds(r *row) bool {
	if p.letters == "" {
		return strings.Contains(r.ID, p.literal)
	}
	return strings.Contains(r.name.letters, p.letters) || containsAll(r.name.letters, p.long) && containsAll(r.name.initials, p.short)
}

func containsAll(text string, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
