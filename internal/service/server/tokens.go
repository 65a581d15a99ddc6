package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

// Tokens are bearer tokens and their roles. Only their hashes are kept.
type Tokens []token

type token struct {
	hash [sha256.Size]byte
	role role
}

// ParseTokens reads lines of "ROLE TOKEN", each of which a "#" may end. Its errors repeat nothing of the text.
func ParseTokens(text []byte) (Tokens, error) {
	var tokens Tokens
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // Neither decoder can fail.
	number := 0
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		if at := slices.IndexFunc(words, func(w string) bool { return strings.HasPrefix(w, "#") }); at >= 0 {
			words = words[:at]
		}
		number++
		if len(words) == 0 {
			continue
		}
		t := token{role: role(slices.Index(roleNames, strings.ToLower(words[0])))}
		if len(words) != 2 || t.role < reader {
			return nil, fmt.Errorf("line %d is not ROLE TOKEN, with a role of read, write or admin", number)
		}
		if len(words[1]) < shortestToken || strings.ContainsFunc(words[1], func(r rune) bool { return r < ' ' || r > '~' }) {
			const weak = "the token on line %d is not %d or more ASCII characters: make one with 'openssl rand -hex 24'"
			return nil, fmt.Errorf(weak, number, shortestToken)
		}
		t.hash = sha256.Sum256([]byte(words[1]))
		if tokens.roleOf(words[1]) != anyone {
			return nil, fmt.Errorf("the token on line %d is given twice: keep one", number)
		}
		tokens = append(tokens, t)
	}
	if len(tokens) == 0 {
		return nil, errors.New("it has no tokens: give a line of ROLE TOKEN for each")
	}
	return tokens, nil
}

// roleOf takes the same time whichever token matches, and however much of one does.
func (tokens Tokens) roleOf(secret string) role {
	hash := sha256.Sum256([]byte(secret))
	found := int(anyone)
	for _, t := range tokens {
		found = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(hash[:], t.hash[:]), int(t.role), found)
	}
	return role(found)
}
