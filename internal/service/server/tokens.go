package server

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A role may do all that the lower ones may.
type role int

const (
	anyone role = iota
	// visitor is needed for manifests and artifacts. With Config.PublicRead, everyone is one.
	visitor
	reader
	writer
	admin
)

var roleNames = []string{reader: "read", writer: "write", admin: "admin"}

func (r role) String() string { return roleNames[max(r, reader)] }

const shortestToken = 16

// Tokens are bearer tokens and what they allow. Only their hashes are kept.
type Tokens []token

type token struct {
	hash [sha256.Size]byte
	holder
}

// A holder is who has a token.
type holder struct {
	role  role
	name  string
	scope catalog.Scope
}

const tokenForm = "ROLE TOKEN [name=NAME] [prefix=TEXT]..."

// ParseTokens reads lines of "ROLE TOKEN [name=NAME] [prefix=TEXT]...", each of which a "#" may end.
// A value may be in double quotes. Its errors repeat nothing of the text.
func ParseTokens(text []byte) (Tokens, error) {
	var tokens Tokens
	text, _, _ = transform.Bytes(encoding.BOMOverride(transform.Nop), text) // Neither decoder can fail.
	if !bytes.Contains(text, []byte("\n")) {                                // Its lines may end as on an old Mac.
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		roleName, rest := cutWord(line)
		if roleName == "" {
			continue
		}
		secret, rest := cutWord(rest)
		t := token{hash: sha256.Sum256([]byte(secret))}
		t.role = role(slices.Index(roleNames, strings.ToLower(roleName)))
		if secret == "" || t.role < reader || optionOf(secret) != "" {
			return nil, fmt.Errorf("line %d is not %s, with a role of read, write or admin", number, tokenForm)
		}
		if len(secret) < shortestToken || strings.ContainsFunc(secret, func(r rune) bool { return r < ' ' || r > '~' }) {
			const weak = "the token on line %d is not %d or more ASCII characters: make one with 'openssl rand -hex 24'"
			return nil, fmt.Errorf(weak, number, shortestToken)
		}
		if err := t.readOptions(rest); err != nil {
			return nil, fmt.Errorf("line %d %w", number, err)
		}
		if tokens.holderOf(secret).role != anyone {
			return nil, fmt.Errorf("the token on line %d is given twice: keep one", number)
		}
		tokens = append(tokens, t)
	}
	if len(tokens) == 0 {
		return nil, errors.New("it has no tokens: give a line of ROLE TOKEN for each")
	}
	return tokens, nil
}

// cutWord returns the first word of a line and what follows it, or nothing if only a comment is left.
func cutWord(line string) (word, rest string) {
	line = strings.TrimLeftFunc(line, unicode.IsSpace)
	if strings.HasPrefix(line, "#") {
		return "", ""
	}
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		return line[:end], line[end:]
	}
	return line, ""
}

// optionOf returns the option that a word gives, or "".
func optionOf(word string) string {
	key, _, found := strings.Cut(strings.ToLower(word), "=")
	if found && (key == "name" || key == "prefix") {
		return key
	}
	return ""
}

// swallowedPrefix matches the rest of a line such as "name=team #2 prefix=a/", which would give its token every id.
var swallowedPrefix = regexp.MustCompile(`(?i)^\s+#[^\s=]+\s.*\bprefix=`)

// readOptions reads what follows the token on a line. Its errors go on from the line's number.
func (h *holder) readOptions(rest string) error {
	var prefixes []string
	for word, _ := cutWord(rest); word != ""; word, _ = cutWord(rest) {
		option := optionOf(word)
		if option == "" {
			return fmt.Errorf("is not %s: put a value with spaces in double quotes, and a comment after #", tokenForm)
		}
		_, rest, _ = strings.Cut(rest, "=")
		value, after, err := cutValue(rest)
		switch {
		case err != nil:
			return fmt.Errorf("has a %s %w", option, err)
		case voxkilnv1.CheckAssetID(value) != nil:
			return fmt.Errorf("has a %s that is not 1 to 200 bytes of printable UTF-8: write it straight after the =", option)
		case option == "prefix":
			prefixes = append(prefixes, value)
		case strings.Contains(strings.ToLower(value), "prefix="):
			return errors.New("has a prefix= within its name, where it limits nothing: end the name before it, with a space")
		case swallowedPrefix.MatchString(after):
			return errors.New("has a prefix= after a #, where it limits nothing: quote the name, or put a space after the #")
		case h.name != "":
			return errors.New("has two names: keep one")
		default:
			h.name = value
		}
		rest = after
	}
	h.scope = catalog.NewScope(prefixes)
	return nil
}

// cutValue returns the value that text starts with. One that looks like a pattern or a list must be quoted, as it would be taken as it is.
func cutValue(text string) (value, rest string, err error) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil && quoted[0] == '"' && utf8.ValidString(quoted) {
		value, err = strconv.Unquote(quoted)
		return value, text[len(quoted):], err
	}
	value = text
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		value = text[:end]
	}
	if strings.ContainsAny(value, `*,;"'“”‘’`) {
		return "", "", errors.New("with a star, comma, semicolon or stray quote: give prefix= once for each plain start of an id, " +
			"or put the value in straight double quotes if it is meant as it is")
	}
	return value, text[len(value):], nil
}

// holderOf takes the same time whichever token matches, and however much of one does.
func (tokens Tokens) holderOf(secret string) holder {
	hash := sha256.Sum256([]byte(secret))
	found := -1
	for i, t := range tokens {
		found = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(hash[:], t.hash[:]), i, found)
	}
	if found < 0 {
		return holder{}
	}
	return tokens[found].holder
}
